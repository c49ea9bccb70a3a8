package cases.disruptor;

import cases.Probe;
import com.lmax.disruptor.BlockingWaitStrategy;
import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.SleepingWaitStrategy;
import com.lmax.disruptor.WaitStrategy;
import com.lmax.disruptor.YieldingWaitStrategy;
import com.lmax.disruptor.dsl.Disruptor;
import com.lmax.disruptor.dsl.ProducerType;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

public class Topo extends Probe {

    protected void observe() throws Exception {
        for (WaitStrategy strategy : List.of(
                new BlockingWaitStrategy(),
                new SleepingWaitStrategy(),
                new YieldingWaitStrategy(),
                new BusySpinWaitStrategy())) {
            Disruptor<int[]> ring = new Disruptor<>(() -> new int[1], 2, Thread::new, ProducerType.MULTI, strategy);
            BlockingQueue<Integer> seen = new LinkedBlockingQueue<>();
            ring.handleEventsWith((slot, sequence, isLast) -> seen.add(after(5, slot[0])));
            ring.start();
            for (int n = 0; n < 5; n++) {
                ring.publishEvent((slot, sequence, value) -> slot[0] = value, n);
            }
            saw(
                    strategy.getClass().getSimpleName(),
                    List.of(seen.take(), seen.take(), seen.take(), seen.take(), seen.take()));
            ring.shutdown();
        }
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
