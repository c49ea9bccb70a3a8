package cases;

import java.util.concurrent.Callable;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** Tries some calls within one {@code execute}, and emits what each gave and how long it took. */
public abstract class Probe extends Stage {
    private transient Tuple input;

    protected abstract void observe() throws Exception;

    public void submit() throws Exception {
        submit(new Numbers(1), new Config());
    }

    protected void process(Tuple input) throws Exception {
        this.input = input;
        observe();
        out.ack(input);
    }

    protected void saw(String name, Object value) {
        out.emit(input, new Values(name + " = " + value));
    }

    protected void timed(String name, Callable<?> call) {
        long start = System.nanoTime();
        Object result;
        try {
            result = call.call();
        } catch (Exception error) {
            result = (error.getCause() == null ? error : error.getCause())
                    .getClass()
                    .getSimpleName();
        }
        saw(name, result + " after " + secondsSince(start) + " s");
    }

    /** A real wait may end a little early, and very late. */
    public static long secondsSince(long nanoTime) {
        return (System.nanoTime() - nanoTime + 200_000_000) / 1_000_000_000;
    }

    public static <T> T after(long millis, T result) throws InterruptedException {
        Thread.sleep(millis);
        return result;
    }

    /** Starts a thread that ends quietly if it is interrupted. */
    protected static Thread inThread(Callable<?> work) {
        Thread thread = new Thread(new java.util.concurrent.FutureTask<>(work));
        thread.start();
        return thread;
    }
}
