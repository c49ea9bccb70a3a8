package cases.poolstarved;

import cases.Numbers;
import cases.Probe;
import cases.Stage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;

/** A job waits for another job of its own pool, which has as many threads as the argument says. */
public class Topo extends Stage {
    final int threads;

    Topo(int threads) {
        this.threads = threads;
    }

    protected void process(Tuple input) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        finish(
                input,
                pool.submit(() -> pool.submit(() -> Probe.after(2000, "inner")).get())
                        .get());
    }

    public static void main(String[] args) throws Exception {
        new Topo(Integer.parseInt(args[0])).submit(new Numbers(1), new Config());
    }
}
