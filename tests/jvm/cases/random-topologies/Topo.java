package cases.randomtopologies;

import cases.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/**
 * Builds a small topology from the number that is its argument. Whatever the order of its threads, the
 * sink gets the same notes, and the spouts the same acks and fails.
 */
public class Topo {
    static final Fields FIELDS = new Fields("trail", "n", "key", "parcel");

    /** Sends to one or two tasks. */
    static class ByNumber implements CustomStreamGrouping {
        List<Integer> tasks;

        public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> tasks) {
            this.tasks = tasks.stream().sorted().toList();
        }

        public List<Integer> chooseTasks(int sender, List<Object> values) {
            int n = (Integer) values.get(1);
            return Stream.of(n, n / 2)
                    .map(it -> tasks.get(it % tasks.size()))
                    .distinct()
                    .toList();
        }
    }

    public static void main(String[] args) throws Exception {
        SplittableRandom random = new SplittableRandom(Long.parseLong(args[0]));
        // A window anchors its output to whatever it happens to hold, so it cannot go with fails.
        boolean hasFails = random.nextInt(3) > 0;
        TopologyBuilder builder = new TopologyBuilder();
        List<String> senders = new ArrayList<>();
        for (int left = random.nextInt(1, 3); left > 0; left--) {
            senders.add("spout" + left);
            int executors = random.nextInt(1, 3);
            builder.setSpout("spout" + left, new Source(random), executors).setNumTasks(executors + random.nextInt(2));
        }
        BoltDeclarer sink = builder.setBolt("sink", new Sink());
        for (int left = random.nextInt(2, 6); left > 0; left--) {
            // Task ids follow the order of names.
            String id = (char) ('a' + random.nextInt(26)) + "-bolt" + left;
            Work work = new Work(random, hasFails);
            int executors = random.nextInt(1, 4);
            BoltDeclarer bolt = Bolts.declare(
                            builder, id, work, executors, random.nextInt(hasFails ? Bolts.KINDS - 1 : Bolts.KINDS))
                    .setNumTasks(executors + random.nextInt(2));
            for (int inputs = random.nextInt(1, 3); inputs > 0; inputs--) {
                int sender = Math.max(random.nextInt(senders.size()), random.nextInt(senders.size()));
                subscribe(bolt, work, senders.get(sender), random);
            }
            sink.shuffleGrouping(id, "notes");
            senders.add(id);
        }
        Config config = new Config();
        config.setNumWorkers(random.nextInt(1, 4));
        config.setNumAckers(random.nextInt(3));
        config.setMaxSpoutPending(random.nextInt(3, 20));
        Keys.register(config);
        config.registerSerialization(Work.Parcel.class);
        StormSubmitter.submitTopology("random", config, builder.createTopology());
    }

    static void subscribe(BoltDeclarer bolt, Work work, String sender, SplittableRandom random) {
        int grouping = random.nextInt(10);
        String stream = grouping == 0 ? "direct" : random.nextInt(4) == 0 ? "odd" : "default";
        switch (grouping) {
            case 0 -> bolt.directGrouping(sender, stream);
            case 1, 2 -> bolt.fieldsGrouping(sender, stream, new Fields("key"));
            case 3 -> bolt.fieldsGrouping(sender, stream, new Fields("n", "key"));
            case 4 -> bolt.allGrouping(sender, stream);
            case 5 -> bolt.globalGrouping(sender, stream);
            case 6 -> bolt.customGrouping(sender, stream, new ByNumber());
            case 7 -> bolt.shuffleGrouping(sender, stream);
            case 8 -> bolt.localOrShuffleGrouping(sender, stream);
            default -> bolt.partialKeyGrouping(sender, stream, new Fields("n"));
        }
        work.isRoutedExactly.put(sender + "/" + stream, grouping <= 6);
    }

    static void declareStreams(OutputFieldsDeclarer declarer) {
        declarer.declare(FIELDS);
        declarer.declareStream("odd", FIELDS);
        declarer.declareStream("direct", true, FIELDS);
        declarer.declareStream("notes", new Fields("note"));
    }

    /** One task of each bolt that reads this component's direct stream. */
    static List<Integer> directReaders(TopologyContext context, int n) {
        return context.getThisTargets().getOrDefault("direct", Map.of()).keySet().stream()
                .sorted()
                .map(context::getComponentTasks)
                .map(tasks -> tasks.get(n % tasks.size()))
                .toList();
    }
}
