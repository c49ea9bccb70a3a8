package stormglass.junit;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * A mishap for {@link Simulation#stage}, such as {@code Fault.crash("store").chance(0.01)}. All its triggers must hold.
 * Without any, {@link #fail}, {@link #drop} and {@link #skipAck} hit every tuple, and the others fire at the start.
 */
public final class Fault {
    private final Map<String, Object> keys;

    private Fault(Map<String, Object> keys) {
        this.keys = Collections.unmodifiableMap(keys);
    }

    /** Kills the component's worker, which restarts after five seconds, or after {@link #lasting}. */
    public static Fault crash(String component) {
        return of("crash", component);
    }

    /** Fails a tuple without running the bolt. */
    public static Fault fail(String bolt) {
        return of("fail", bolt);
    }

    /** Loses a tuple on its way into the bolt. */
    public static Fault drop(String bolt) {
        return of("drop", bolt);
    }

    /** Runs the bolt and loses its ack. */
    public static Fault skipAck(String bolt) {
        return of("skip-ack", bolt);
    }

    /** Holds a task of the component. */
    public static Fault delay(String component, Duration span) {
        return of("delay", component).lasting(span);
    }

    /** Pauses a spout. */
    public static Fault deactivate(String spout, Duration span) {
        return of("deactivate", spout).lasting(span);
    }

    /** Takes a Kafka topic down. Its only trigger is {@link #at}. */
    public static Fault outage(String topic, Duration span) {
        return new Fault(Map.of("do", "outage", "topic", topic)).lasting(span);
    }

    /** With this probability, from 0 to 1, on each input of a bolt or emit of a spout. The seed decides. */
    public Fault chance(double probability) {
        return with("chance", probability);
    }

    /** On this input or emit, counted from 1. */
    public Fault nth(long number) {
        return with("nth", number);
    }

    /** On every so many inputs or emits. */
    public Fault every(long count) {
        return with("every", count);
    }

    /** When an expression over the tuple holds, such as {@code input.order.id == 7}. */
    public Fault when(String expression) {
        return with("when", expression);
    }

    /** At this time on the run's clock. */
    public Fault at(Duration time) {
        return with("time", textOf(time));
    }

    /** How long a worker stays down. With {@link #at}, also how long tuples are failed, dropped or left unacked. */
    public Fault lasting(Duration span) {
        return with("for", textOf(span));
    }

    /** Only in the task with this index, from 0. */
    public Fault inTask(int index) {
        return with("task", index);
    }

    /** As an entry of a scenario's {@code faults}. */
    public Map<String, Object> toMap() {
        return keys;
    }

    @Override
    public String toString() {
        return keys.toString();
    }

    private static Fault of(String action, String component) {
        return new Fault(Map.of("do", action, "at", component));
    }

    private Fault with(String key, Object value) {
        Map<String, Object> more = new TreeMap<>(keys);
        more.put(key, value);
        return new Fault(more);
    }

    private static String textOf(Duration span) {
        return span.toNanos() / 1000 + "us";
    }
}
