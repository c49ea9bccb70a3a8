package cases.poolrace;

import cases.Numbers;
import cases.Stage;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;

/** Counts words on two threads. Without an argument it reads and writes the count in two steps. */
public class Topo extends Stage {
    final boolean mended;
    final Map<String, Integer> counts = new ConcurrentHashMap<>();
    transient ExecutorService pool;

    Topo(boolean mended) {
        this.mended = mended;
    }

    protected void start() {
        pool = Executors.newFixedThreadPool(2);
    }

    protected void process(Tuple input) {
        pool.execute(() -> finish(input, mended ? counts.merge("word", 1, Integer::sum) : countInTwoSteps()));
    }

    int countInTwoSteps() {
        int count = counts.getOrDefault("word", 0) + 1;
        counts.put("word", count);
        return count;
    }

    public static void main(String[] args) throws Exception {
        new Topo(args.length > 0).submit(new Numbers(6), new Config());
    }
}
