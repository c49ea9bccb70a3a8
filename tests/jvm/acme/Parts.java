package acme;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.topology.base.BaseStatefulBolt;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.TupleUtils;
import org.apache.storm.utils.Utils;
import org.apache.storm.windowing.TupleWindow;

/** Ordinary Storm components, which know nothing of stormglass. */
@SuppressWarnings("serial")
public final class Parts {
    private Parts() {}

    /** Its message ids are objects that it must get back as they are. */
    public static class Lines extends BaseRichSpout {
        private final String[] lines;
        private transient Queue<StringBuilder> waiting;
        private transient SpoutOutputCollector collector;

        public Lines(String[] lines) {
            this.lines = lines;
        }

        public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector collector) {
            this.collector = collector;
            waiting = new ArrayDeque<>(
                    List.of(lines).stream().map(StringBuilder::new).toList());
        }

        public void nextTuple() {
            StringBuilder line = waiting.poll();
            if (line != null) {
                collector.emit(new Values(line.toString()), line);
            }
        }

        public void fail(Object id) {
            waiting.add((StringBuilder) id);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("line"));
        }
    }

    public static class Split extends BaseBasicBolt {
        public enum Case {
            KEEP,
            UPPER
        }

        private Case letters = Case.KEEP;
        public String suffix = "";

        public void withCase(Case letters) {
            this.letters = letters;
        }

        public void execute(Tuple input, BasicOutputCollector collector) {
            for (String word : input.getStringByField("line").split(" ")) {
                collector.emit(new Values((letters == Case.UPPER ? word.toUpperCase() : word) + suffix));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word"));
        }
    }

    public static class Count extends BaseBasicBolt {
        private final Map<String, Long> counts = new HashMap<>();

        public void execute(Tuple input, BasicOutputCollector collector) {
            String word = input.getString(0);
            collector.emit(new Values(word, counts.merge(word, 1L, Long::sum)));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word", "count"));
        }
    }

    public static class Sink extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector collector) {
            System.out.println(input.getValues());
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }

    public static class ByLength implements CustomStreamGrouping {
        private List<Integer> targets;
        private int position;

        public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> targets) {
            this.targets = targets;
            position = context.getComponentOutputFields(stream).fieldIndex("word");
        }

        public List<Integer> chooseTasks(int sender, List<Object> values) {
            return List.of(targets.get(((String) values.get(position)).length() % targets.size()));
        }
    }

    /** Not serializable, and without a value of its own in stormglass. */
    record Point(int x, int y) {}

    static Map<String, Integer> ranking() {
        Map<String, Integer> ranking = new LinkedHashMap<>();
        ranking.put("z", 2);
        ranking.put("a", 1);
        return ranking;
    }

    /** Does whatever its name says with each tuple. */
    public static class Act extends BaseRichBolt {
        private final String deed;
        private transient OutputCollector out;
        private transient TopologyContext context;
        private transient Queue<Tuple> held;

        public Act(String deed) {
            this.deed = deed;
        }

        public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector out) {
            this.out = out;
            this.context = context;
            held = new ArrayDeque<>();
        }

        public void execute(Tuple input) {
            switch (deed) {
                case "wrap" ->
                    out.emit(input, new Values(List.of(new Point(1, 2), new byte[] {7}, 1.5f, -1L, ranking())));
                case "unwrap" -> {
                    List<?> all = (List<?>) input.getValue(0);
                    out.emit(
                            input,
                            new Values(((Point) all.get(0)).y() + ((byte[]) all.get(1))[0] + (Float) all.get(2)
                                    + (Long) all.get(3) + " " + all.get(4)));
                }
                case "context" -> {
                    boolean reached = out.emit(input, new Values(context.getThisComponentId()))
                            .equals(context.getComponentTasks("sink"));
                    out.emit(
                            input,
                            new Values(List.of(
                                    reached,
                                    context.getConf().get("colour"),
                                    context.getThisSources()
                                            .keySet()
                                            .iterator()
                                            .next()
                                            .get_componentId())));
                }
                case "tick" -> {
                    if (!TupleUtils.isTick(input)) {
                        held.add(input);
                    } else if (!held.isEmpty()) {
                        out.emit(held, new Values(held.size()));
                        held.forEach(out::ack);
                        held.clear();
                    }
                    return;
                }
                case "thread" -> {
                    new Thread(() -> {
                                Utils.sleep(50);
                                out.emit(input, new Values("late"));
                                out.ack(input);
                            })
                            .start();
                    return;
                }
                case "flood" -> {
                    while (true) {
                        out.emit(new Values("x".repeat(1 << 20)));
                    }
                }
                case "hang" -> {
                    while (deed.length() > 0) {
                        held.clear();
                    }
                }
                case "exit" -> System.exit(3);
                default -> throw new IllegalStateException("no such deed", new ArithmeticException("why"));
            }
            out.ack(input);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("value"));
        }
    }

    public static class Sum extends BaseWindowedBolt {
        private transient OutputCollector out;
        private long sum;

        public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector out) {
            this.out = out;
        }

        public void execute(TupleWindow window) {
            window.getNew().forEach(tuple -> sum += tuple.getLong(0));
            window.getExpired().forEach(tuple -> sum -= tuple.getLong(0));
            out.emit(new Values(sum));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("sum"));
        }
    }

    public static class Shell extends ShellBolt implements IRichBolt {
        public Shell() {
            super("sh", "greet.sh");
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word"));
        }

        public Map<String, Object> getComponentConfiguration() {
            return null;
        }
    }

    public static class Stateful extends BaseStatefulBolt<KeyValueState<String, Long>> {
        public void initState(KeyValueState<String, Long> state) {}

        public void execute(Tuple input) {}
    }
}
