package cases.seededparts;

import cases.Numbers;
import cases.Sink;
import cases.Stage;
import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.hooks.BaseWorkerHook;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.task.WorkerUserContext;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** Chance in all that main builds, an identity as a key, pools that wait for each other, and a serializer. */
public class Topo {
    static long ofHook;

    static class Hook extends BaseWorkerHook {
        final long drawn = new Random().nextLong();

        public void start(Map<String, Object> conf, WorkerUserContext context) {
            ofHook = drawn;
        }
    }

    static class Lottery implements CustomStreamGrouping {
        final Random random = new Random();
        List<Integer> tasks;

        public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> tasks) {
            this.tasks = tasks;
        }

        public List<Integer> chooseTasks(int sender, List<Object> values) {
            return List.of(tasks.get(random.nextInt(tasks.size())));
        }
    }

    public static class Counters extends Serializer<AtomicLong> {
        public void write(Kryo kryo, Output out, AtomicLong counter) {
            out.writeLong(counter.get());
        }

        public AtomicLong read(Kryo kryo, Input in, Class<? extends AtomicLong> type) {
            AtomicLong counter = new AtomicLong();
            counter.addAndGet(in.readLong());
            Utils.sleep(1);
            return counter;
        }
    }

    static class Pooled extends Stage {
        transient ExecutorService pool;

        protected void start() {
            pool = Executors.newFixedThreadPool(4);
        }

        protected void process(Tuple input) throws Exception {
            List<CompletableFuture<Void>> jobs = new ArrayList<>();
            for (int job = 0; job < 3; job++) {
                jobs.add(CompletableFuture.runAsync(() -> Utils.sleep(100), pool));
            }
            pool.submit(() -> jobs.get(0).get()).get();
            jobs.forEach(CompletableFuture::join);
            finish(input, new AtomicLong(System.nanoTime()));
        }
    }

    static class Reporter extends Stage {
        protected void process(Tuple input) {
            Object given = List.of(conf.get("run"), conf.get("own"), conf.get("overridden"), ofHook);
            finish(input, given + " " + context.getThisTaskId() + " " + input.getValue(0));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.addWorkerHook(new Hook());
        builder.setSpout("feed", new Numbers(20));
        builder.setBolt("it", new Pooled(), 4).customGrouping("feed", new Lottery());
        builder.setBolt("report", new Reporter(), 4)
                .fieldsGrouping("it", new Fields("saw"))
                .addConfiguration("own", new Random().nextLong());
        builder.setBolt("sink", new Sink()).shuffleGrouping("report");
        Config config = new Config();
        config.setNumWorkers(2);
        config.registerSerialization(AtomicLong.class, Counters.class);
        config.put("run", UUID.randomUUID().toString());
        config.put("overridden", UUID.randomUUID().toString());
        StormSubmitter.submitTopology("case", config, builder.createTopology());
    }
}
