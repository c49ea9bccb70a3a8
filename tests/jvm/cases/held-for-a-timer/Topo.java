package cases.heldforatimer;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Numbers;
import cases.Stage;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;

/** Holds its tuple for 7 s, although it times out within 4. Mended, it resets the timeout meanwhile. */
public class Topo extends Stage {
    final boolean mended;
    boolean isReplay;

    Topo(boolean mended) {
        this.mended = mended;
    }

    protected void process(Tuple input) {
        if (isReplay) {
            finish(input, "replay");
            return;
        }
        isReplay = true;
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        if (mended) {
            timer.scheduleAtFixedRate(() -> out.resetTimeout(input), 500, 500, TimeUnit.MILLISECONDS);
        }
        timer.schedule(
                () -> {
                    finish(input, "first");
                    timer.shutdown();
                },
                7,
                SECONDS);
    }

    public static void main(String[] args) throws Exception {
        Config config = new Config();
        config.setMessageTimeoutSecs(2);
        config.put(Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS, true); // a LocalCluster turns them off
        new Topo(args.length > 0).submit(new Numbers(1), config);
    }
}
