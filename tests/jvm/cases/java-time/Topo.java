package cases.javatime;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.apache.storm.utils.Time;

public class Topo extends Probe {

    protected void observe() throws Exception {
        Map<String, LongSupplier> clocks = new TreeMap<>();
        clocks.put("Calendar", () -> Calendar.getInstance().getTimeInMillis());
        clocks.put("Clock", Clock.systemUTC()::millis);
        clocks.put("InstantSource", InstantSource.system()::millis);
        clocks.put(
                "LocalDateTime",
                () -> LocalDateTime.now(ZoneOffset.UTC)
                        .toInstant(ZoneOffset.UTC)
                        .toEpochMilli());
        clocks.put("ZonedDateTime", () -> ZonedDateTime.now().toInstant().toEpochMilli());
        clocks.put("reference", System::currentTimeMillis);
        clocks.put("Storm", Time::currentTimeMillis);
        Map<String, Long> before = new TreeMap<>();
        clocks.forEach((name, clock) -> before.put(name, clock.getAsLong()));
        SECONDS.sleep(2);
        clocks.forEach((name, clock) -> saw(name, (clock.getAsLong() - before.get(name)) / 1000));
        timed("spinning", () -> {
            Instant end = Instant.now().plusSeconds(1);
            while (Instant.now().isBefore(end)) {
                Thread.onSpinWait();
            }
            return "done";
        });
        if (conf.containsKey("shows.date")) {
            saw(
                    "date",
                    LocalDate.now(ZoneOffset.UTC) + " "
                            + Calendar.getInstance(java.util.TimeZone.getTimeZone("UTC"))
                                    .get(Calendar.YEAR));
        }
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
