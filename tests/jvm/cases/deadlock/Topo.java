package cases.deadlock;

import cases.Numbers;
import cases.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;

/** The bolt and its flusher each take a monitor and a lock; unless mended, in opposite orders. */
public class Topo extends Stage {
    final boolean mended;
    final ReentrantLock connection = new ReentrantLock();
    final List<Tuple> buffer = new ArrayList<>();

    Topo(boolean mended) {
        this.mended = mended;
    }

    protected void process(Tuple input) throws Exception {
        synchronized (buffer) {
            new Thread(this::flush, "flusher").start();
            Thread.sleep(500);
            connection.lock();
            buffer.add(input);
            connection.unlock();
        }
    }

    void flush() {
        if (!mended) {
            connection.lock();
        }
        synchronized (buffer) {
            if (mended) {
                connection.lock();
            }
            buffer.forEach(input -> finish(input, "flushed"));
            connection.unlock();
        }
    }

    public static void main(String[] args) throws Exception {
        new Topo(args.length > 0).submit(new Numbers(1), new Config());
    }
}
