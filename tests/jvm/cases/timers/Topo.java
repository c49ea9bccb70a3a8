package cases.timers;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import java.util.Date;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.storm.utils.Utils;

public class Topo extends Probe {
    /** Its first run takes 2 s. */
    static class Runs extends TimerTask {
        final long start = System.nanoTime();
        final BlockingQueue<Long> seconds = new LinkedBlockingQueue<>();
        int count;

        public void run() {
            seconds.add(secondsSince(start));
            Utils.sleep(count++ == 0 ? 2000 : 0);
        }

        List<Long> firstThree() throws InterruptedException {
            return List.of(seconds.take(), seconds.take(), seconds.take());
        }
    }

    protected void observe() throws Exception {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(2);
        Timer timer = new Timer();
        Runs timerRate = new Runs();
        Runs timerDelay = new Runs();
        Runs poolRate = new Runs();
        Runs poolDelay = new Runs();
        Runs cancelled = new Runs();
        Timer other = new Timer();
        timer.scheduleAtFixedRate(timerRate, new Date(), 1000);
        other.schedule(timerDelay, 0, 1000);
        other.schedule(cancelled, 3000);
        pool.scheduleAtFixedRate(poolRate, 0, 1, SECONDS);
        pool.scheduleWithFixedDelay(poolDelay, 0, 1, SECONDS);
        cancelled.cancel();
        saw("Timer at a rate", timerRate.firstThree());
        saw("Timer with a delay", timerDelay.firstThree());
        saw("pool at a rate", poolRate.firstThree());
        saw("pool with a delay", poolDelay.firstThree());
        saw("cancelled", cancelled.seconds);
        timer.cancel();
        other.cancel();
        pool.shutdown();
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
