package cases.stateredis;

import cases.Sink;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.topology.base.BaseStatefulBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

public class Topo {
    static class Words extends BaseRichSpout {
        final String[] words;
        SpoutOutputCollector out;
        int next;

        Words(String[] words) {
            this.words = words;
        }

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next < words.length) {
                out.emit(new Values(words[next]), next++);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word"));
        }
    }

    static class Count extends BaseStatefulBolt<KeyValueState<String, Integer>> {
        KeyValueState<String, Integer> counts;
        OutputCollector out;

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
        }

        public void initState(KeyValueState<String, Integer> state) {
            counts = state;
        }

        public void execute(Tuple input) {
            String word = input.getString(0);
            int count = counts.get(word, 0) + 1;
            counts.put(word, count);
            out.emit(input, new Values(word, count));
            out.ack(input);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word", "count"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new Words(args.length > 0 ? args : "rain wind rain hail rain wind".split(" ")));
        builder.setBolt("count", new Count(), 2).fieldsGrouping("words", new Fields("word"));
        builder.setBolt("sink", new Sink()).shuffleGrouping("count");
        Config conf = new Config();
        conf.put(Config.TOPOLOGY_STATE_PROVIDER, "org.apache.storm.redis.state.RedisKeyValueStateProvider");
        conf.put(
                Config.TOPOLOGY_STATE_PROVIDER_CONFIG,
                "{\"jedisPoolConfig\": {\"host\": \"127.0.0.1\", \"port\": 39379, \"timeout\": 2000}}");
        StormSubmitter.submitTopology("count", conf, builder.createTopology());
    }
}
