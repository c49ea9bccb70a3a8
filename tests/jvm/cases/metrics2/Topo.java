package cases.metrics2;

import cases.Probe;
import com.codahale.metrics.Counter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

public class Topo extends Probe {

    protected void observe() throws Exception {
        Counter seen = context.registerCounter("seen");
        seen.inc(2);
        saw("counter", seen.getCount());
        var sizes = context.registerHistogram("sizes");
        IntStream.rangeClosed(1, 5).forEach(sizes::update);
        saw(
                "histogram",
                List.of(
                        sizes.getCount(),
                        sizes.getSnapshot().getMedian(),
                        sizes.getSnapshot().getMax()));
        var calls = context.registerTimer("calls");
        var rate = context.registerMeter("rate");
        calls.time(() -> after(2000, null));
        saw("timer", TimeUnit.NANOSECONDS.toSeconds(calls.getSnapshot().getMax()));
        rate.mark(6);
        saw("meter", Math.round(rate.getMeanRate()));
        saw("gauge", context.registerGauge("depth", () -> 7).getValue());
        context.registerMetricSet("set", () -> Map.of("inner", new Counter()));
        timed("the same name again", () -> context.registerCounter("seen"));
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
