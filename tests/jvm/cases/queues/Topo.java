package cases.queues;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.storm.utils.Utils;

public class Topo extends Probe {
    static class Due implements Delayed {
        final String name;
        final long time;

        Due(String name, int seconds) {
            this.name = name;
            time = System.nanoTime() + SECONDS.toNanos(seconds);
        }

        public long getDelay(TimeUnit unit) {
            return unit.convert(time - System.nanoTime(), TimeUnit.NANOSECONDS);
        }

        public int compareTo(Delayed other) {
            return Long.compare(time, ((Due) other).time);
        }
    }

    protected void observe() throws Exception {
        BlockingQueue<String> full = new ArrayBlockingQueue<>(1, true, List.of("first"));
        timed("offer", () -> full.offer("second", 1, SECONDS));
        SynchronousQueue<String> handOver = new SynchronousQueue<>();
        inThread(() -> after(1000, handOver).offer("handed", 9, SECONDS));
        timed("synchronous", handOver::take);
        LinkedTransferQueue<String> transfers = new LinkedTransferQueue<>();
        timed("transfer", () -> transfers.tryTransfer("unwanted", 1, SECONDS));
        DelayQueue<Due> delays = new DelayQueue<>(List.of(new Due("late", 5), new Due("soon", 1)));
        timed("delay", () -> delays.take().name);
        PipedOutputStream source = new PipedOutputStream();
        PipedInputStream pipe = new PipedInputStream(source);
        inThread(() -> {
            after(1000, source).write(42);
            source.close();
            return null;
        });
        timed("pipe", pipe::read);
        List<Integer> consumed = new CopyOnWriteArrayList<>();
        SubmissionPublisher<Integer> publisher = new SubmissionPublisher<>(Executors.newCachedThreadPool(), 1);
        CompletableFuture<Void> end = publisher.consume(n -> {
            Utils.sleep(250);
            consumed.add(n);
        });
        timed("flow", () -> {
            IntStream.range(0, 4).forEach(publisher::submit);
            publisher.close();
            end.join();
            return consumed;
        });
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
