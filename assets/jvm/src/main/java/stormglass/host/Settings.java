package stormglass.host;

import java.util.List;
import java.util.Map;
import stormglass.values.Wire;

/** What the engine says of a run as a whole. The other half is run.rs. */
final class Settings {
    final long seed;
    final boolean isSeeded;
    final boolean isRecorded;
    /** The date at time 0, in nanoseconds. */
    final long epoch;

    final boolean isOnWallClock;
    final boolean hasEndTime;
    /** Whether all workers have the static fields that main left, as in local mode. */
    final boolean sharesStatics;
    /** Whether their threads outlive their deaths too, as in local mode. Under a JUnit test they do not. */
    final boolean sharesThreads;
    /** Whether main goes on after it has submitted. */
    final boolean runsMain;
    /** Without ackers, Storm acks a message within its emit. */
    final boolean acksAtOnce;
    /** The components whose emits JStorm batches. Without ackers, it never acks those. */
    final List<String> batched;

    /** Flink copies what is emitted, and has no workers. */
    final boolean isFlink;
    /** The seconds that a call may take; infinite under a debugger. */
    final double timeout;

    /** In nanoseconds. */
    final long drpcTimeout;

    final Map<String, Object> config;
    /** Every component's own settings, and then the topology's. */
    final List<Map<String, Object>> configs;

    final List<String> spouts;
    final List<List<Object>> edges;
    /** What each {@link stormglass.submit.Import} left for runs. */
    final List<Map<String, Object>> builds;

    Settings(Map<String, Object> given) {
        seed = (Long) given.get("seed");
        isSeeded = (Boolean) given.get("is_seeded");
        isRecorded = (Boolean) given.get("is_recorded");
        epoch = (given.get("epoch_ms") instanceof Long millis ? millis : System.currentTimeMillis()) * 1_000_000;
        isOnWallClock = (Boolean) given.get("is_on_wall_clock");
        hasEndTime = (Boolean) given.get("has_end_time");
        runsMain = (Boolean) given.get("runs_main");
        acksAtOnce = (Boolean) given.get("acks_at_once");
        batched = Wire.as(given.get("batched"));
        isFlink = (Boolean) given.get("is_flink");
        timeout = (Double) given.get("timeout");
        drpcTimeout = (Long) given.get("drpc_timeout") * 1000;
        config = Wire.as(given.get("config"));
        configs = Wire.as(given.get("configs"));
        edges = Wire.as(given.get("edges"));
        spouts = Wire.as(given.get("spouts"));
        builds = Wire.as(given.get("builds"));
        sharesStatics =
                (Boolean) given.get("shares_statics") || builds.stream().anyMatch(it -> (Boolean) it.get("is_local"));
        sharesThreads = sharesStatics
                && builds.stream().noneMatch(it -> it.get("scenario") != null && !(Boolean) it.get("is_local"));
    }
}
