package cases.randomtopologies;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.storm.Config;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.FailedException;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.TupleUtils;
import org.apache.storm.utils.Utils;
import org.apache.storm.windowing.TupleWindow;

/** The ways in which a bolt gets round to its {@link Work}. */
final class Bolts {
    enum When {
        AT_ONCE,
        AFTER_A_SLEEP,
        IN_A_POOL,
        IN_A_FUTURE,
        ON_A_TIMER,
        ON_A_TICK
    }

    /** Those, a basic bolt, and last a windowed one. */
    static final int KINDS = When.values().length + 2;

    private Bolts() {}

    static BoltDeclarer declare(TopologyBuilder builder, String id, Work work, int executors, int kind) {
        if (kind == KINDS - 1) {
            return builder.setBolt(
                    id, new Windowed(work).withTumblingWindow(BaseWindowedBolt.Duration.of(300)), executors);
        } else if (kind == KINDS - 2) {
            return builder.setBolt(id, new Basic(work), executors);
        }
        return builder.setBolt(id, new Rich(work, When.values()[kind]), executors);
    }

    static Work.Collector collector(OutputCollector out, List<Tuple> anchors) {
        return new Work.Collector() {
            public List<Integer> emit(String stream, Values values) {
                return out.emit(stream, anchors, values);
            }

            public void emitDirect(int task, Values values) {
                out.emitDirect(task, "direct", anchors, values);
            }
        };
    }

    static class Rich extends BaseRichBolt {
        final Work work;
        final When when;
        final Queue<Tuple> held = new ConcurrentLinkedQueue<>();
        transient OutputCollector out;
        transient ScheduledExecutorService pool;

        Rich(Work work, When when) {
            this.work = work;
            this.when = when;
        }

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            work.context = context;
            this.out = out;
            pool = Executors.newScheduledThreadPool(2);
            if (when == When.ON_A_TIMER) {
                pool.scheduleAtFixedRate(this::release, 200, 200, TimeUnit.MILLISECONDS);
            }
        }

        public void execute(Tuple input) {
            if (TupleUtils.isTick(input)) {
                release();
                return;
            }
            switch (when) {
                case AT_ONCE -> finish(input);
                case AFTER_A_SLEEP -> {
                    Utils.sleep(15);
                    finish(input);
                }
                case IN_A_POOL -> pool.execute(() -> finish(input));
                case IN_A_FUTURE ->
                    CompletableFuture.runAsync(() -> Utils.sleep(5), pool).thenRunAsync(() -> finish(input));
                default -> held.add(input);
            }
        }

        void release() {
            for (Tuple input = held.poll(); input != null; input = held.poll()) {
                finish(input);
            }
        }

        /** The tasks of one executor share a path to their receivers that is not made for several threads. */
        void finish(Tuple input) {
            synchronized (Bolts.class) {
                if (work.on(input, collector(out, work.isAnchored ? List.of(input) : List.of()))) {
                    out.ack(input);
                } else {
                    out.fail(input);
                }
            }
        }

        public void cleanup() {
            pool.shutdownNow();
        }

        public Map<String, Object> getComponentConfiguration() {
            return when == When.ON_A_TICK ? Map.of(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 1) : null;
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            Topo.declareStreams(declarer);
        }
    }

    static class Basic extends BaseBasicBolt {
        final Work work;

        Basic(Work work) {
            this.work = work;
        }

        public void prepare(Map<String, Object> conf, TopologyContext context) {
            work.context = context;
        }

        public void execute(Tuple input, BasicOutputCollector out) {
            boolean succeeds = work.on(input, new Work.Collector() {
                public List<Integer> emit(String stream, Values values) {
                    return out.emit(stream, values);
                }

                public void emitDirect(int task, Values values) {
                    out.emitDirect(task, "direct", values);
                }
            });
            if (!succeeds) {
                throw new FailedException();
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            Topo.declareStreams(declarer);
        }
    }

    static class Windowed extends BaseWindowedBolt {
        final Work work;
        transient OutputCollector out;

        Windowed(Work work) {
            this.work = work;
        }

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            work.context = context;
            this.out = out;
        }

        public void execute(TupleWindow window) {
            synchronized (Bolts.class) {
                window.get().forEach(input -> work.on(input, collector(out, List.of(input))));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            Topo.declareStreams(declarer);
        }
    }
}
