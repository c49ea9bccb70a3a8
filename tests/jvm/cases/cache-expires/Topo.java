package cases.cacheexpires;

import cases.Sink;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Time;
import org.apache.storm.utils.Utils;

public class Topo {
    /** Asks at minutes 0, 4, 8, 12 and 16. */
    static class Feed extends BaseRichSpout {
        final long minute;
        SpoutOutputCollector out;
        int next;
        long start;

        Feed(long minute) {
            this.minute = minute;
        }

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next == 0) {
                start = System.currentTimeMillis();
            }
            if (next > 16) {
                return;
            }
            if (System.currentTimeMillis() - start < next * minute) {
                Utils.sleep(minute / 60);
                return;
            }
            out.emit(new Values(next));
            next += 4;
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("minute"));
        }
    }
    /** Keeps an entry for ten minutes by each of Java's and Storm's clocks. */
    static class Cache extends BaseBasicBolt {
        final long minute;
        final Map<String, Long> loaded = new HashMap<>();

        Cache(long minute) {
            this.minute = minute;
        }

        public void execute(Tuple input, BasicOutputCollector out) {
            Map<String, Long> clocks = new TreeMap<>(Map.of(
                    "millis",
                    System.currentTimeMillis(),
                    "nanos",
                    System.nanoTime() / 1_000_000,
                    "instant",
                    Instant.now().toEpochMilli(),
                    "date",
                    new Date().getTime(),
                    "storm",
                    Time.currentTimeMillis()));
            List<String> misses = new ArrayList<>();
            clocks.forEach((clock, now) -> {
                if (loaded.containsKey(clock) && now - loaded.get(clock) < 10 * minute) {
                    return;
                }
                loaded.put(clock, now);
                misses.add(clock);
            });
            out.emit(new Values(input.getValue(0), misses.isEmpty() ? "hit" : "miss by " + String.join(" ", misses)));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("minute", "saw"));
        }
    }
    /** The argument is the length of a minute in milliseconds. */
    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        long minute = args.length > 0 ? Long.parseLong(args[0]) : 240;
        builder.setSpout("feed", new Feed(minute));
        builder.setBolt("cache", new Cache(minute)).shuffleGrouping("feed");
        builder.setBolt("sink", new Sink()).shuffleGrouping("cache");
        StormSubmitter.submitTopology("cache-expires", new Config(), builder.createTopology());
    }
}
