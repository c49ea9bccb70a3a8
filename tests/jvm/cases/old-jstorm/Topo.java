package cases.oldjstorm;

import backtype.storm.Config;
import backtype.storm.LocalCluster;
import backtype.storm.spout.SpoutOutputCollector;
import backtype.storm.task.ICollectorCallback;
import backtype.storm.task.OutputCollector;
import backtype.storm.task.TopologyContext;
import backtype.storm.topology.BasicOutputCollector;
import backtype.storm.topology.OutputFieldsDeclarer;
import backtype.storm.topology.TopologyBuilder;
import backtype.storm.topology.base.BaseBasicBolt;
import backtype.storm.topology.base.BaseRichBolt;
import backtype.storm.topology.base.BaseRichSpout;
import backtype.storm.tuple.Fields;
import backtype.storm.tuple.Tuple;
import backtype.storm.tuple.Values;
import backtype.storm.utils.Utils;
import com.alibaba.jstorm.client.ConfigExtension;
import com.alibaba.jstorm.client.spout.IFailValueSpout;
import com.alibaba.jstorm.common.metric.AsmCounter;
import com.alibaba.jstorm.esotericsoftware.kryo.Kryo;
import com.alibaba.jstorm.esotericsoftware.kryo.Serializer;
import com.alibaba.jstorm.esotericsoftware.kryo.io.Input;
import com.alibaba.jstorm.esotericsoftware.kryo.io.Output;
import com.alibaba.jstorm.metric.MetricClient;
import com.alibaba.jstorm.utils.JStormUtils;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;

public class Topo {
    /** Neither registered nor Serializable, and without a plain constructor. */
    static class Word {
        final String text;

        Word(String text) {
            this.text = text;
        }
    }

    /** It has a serializer for JStorm's shaded Kryo. */
    static class Count {
        int value;
    }

    public static class CountSerializer extends Serializer<Count> {
        public void write(Kryo kryo, Output out, Count count) {
            out.writeInt(count.value);
        }

        public Count read(Kryo kryo, Input in, Class<Count> type) {
            Count count = new Count();
            count.value = in.readInt();
            return count;
        }
    }

    /** Keeps nothing for a replay, since JStorm hands the values back. */
    static class Words extends BaseRichSpout implements IFailValueSpout {
        final Deque<String> due = new ArrayDeque<>(Arrays.asList("rain", "hail", "rain"));
        SpoutOutputCollector out;

        public void open(Map config, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (!due.isEmpty()) {
                out.emit(new Values(new Word(due.remove())), due.size());
            }
        }

        public void fail(Object id, List<Object> values) {
            out.emit(values, id);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word"));
        }
    }

    /** Fails "hail" once, and acks only from the callback of its emit. */
    static class Measure extends BaseRichBolt {
        OutputCollector out;
        AsmCounter seen;
        int extra;
        boolean hasRefused;

        public void prepare(Map config, TopologyContext context, OutputCollector out) {
            this.out = out;
            seen = new MetricClient(context).registerCounter("seen");
            extra = JStormUtils.parseInt(((Map) Utils.from_json((String) config.get("options"))).get("extra"));
        }

        public void execute(Tuple input) {
            seen.inc();
            String word = ((Word) input.getValue(0)).text;
            if (word.equals("hail") && !hasRefused) {
                hasRefused = true;
                out.fail(input);
                return;
            }
            Count count = new Count();
            count.value = word.length() + extra;
            out.emit(input, new Values(word, count), (ICollectorCallback) (stream, tasks, values) -> out.ack(input));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word", "count"));
        }
    }

    static class Format extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            out.emit(new Values(out.getInputTuple().getString(0) + "=" + ((Count) input.getValue(1)).value));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("line"));
        }
    }

    static class Sink extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            System.out.println("GOT " + input.getValues());
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", new Words());
        builder.setBolt("measure", new Measure()).localFirstGrouping("words");
        builder.setBolt("format", new Format()).shuffleGrouping("measure");
        builder.setBolt("sink", new Sink()).globalGrouping("format");
        Config config = new Config();
        config.put("options", JStormUtils.to_json(Collections.singletonMap("extra", 10)));
        config.registerSerialization(Count.class, CountSerializer.class);
        config.setNumAckers(1);
        ConfigExtension.setSpoutDelayRunSeconds(config, 1);
        new LocalCluster().submitTopology("words", config, builder.createTopology());
    }
}
