package conformance;

import static conformance.ScriptedBolt.row;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.storm.tuple.Tuple;

/** The Java twin of every script in the cases, found by the script's text so that the two cannot drift apart. */
final class Twins {
    private static final Map<String, Consumer<ScriptedBolt>> BOLTS = new HashMap<>();
    private static final Map<String, Consumer<CaseSpout>> SPOUTS = new HashMap<>();
    private static final Map<String, Function<List<Tuple>, List<Object>>> WINDOWS = new HashMap<>();
    private static final Map<String, BiFunction<List<Object>, List<Integer>, List<Integer>>> GROUPINGS =
            new HashMap<>();

    static {
        emitting();
        acking();
        holding();
        SPOUTS.put("for n in 0..3 { emit_with_id(n, [n]); }", spout -> {
            for (int n = 0; n < 3; n++) {
                spout.emitWithId(row(n));
            }
        });
        SPOUTS.put("if task_index() == 0 { emit_with_id(0, [0]); }", spout -> {
            if (spout.taskIndex() == 0) {
                spout.emitWithId(row(0));
            }
        });
        WINDOWS.put(
                "let all = []; for t in window.tuples { all.push(t.v); } emit([all]);",
                tuples -> row(tuples.stream().map(t -> t.getValueByField("v")).collect(Collectors.toList())));
        WINDOWS.put(
                "emit([window.tuples.map(|t| t.stream())]);",
                tuples -> row(tuples.stream().map(Tuple::getSourceStreamId).collect(Collectors.toList())));
        GROUPINGS.put(
                "tasks.extract(0, values[0])",
                (values, tasks) -> new ArrayList<>(tasks.subList(0, (Integer) values.get(0))));
    }

    private Twins() {}

    static Consumer<ScriptedBolt> bolt(String script) {
        return find(BOLTS, script);
    }

    static Consumer<CaseSpout> spout(String script) {
        return find(SPOUTS, script);
    }

    static Function<List<Tuple>, List<Object>> window(String script) {
        return find(WINDOWS, script);
    }

    static BiFunction<List<Object>, List<Integer>, List<Integer>> grouping(String script) {
        return find(GROUPINGS, script);
    }

    private static <T> T find(Map<String, T> twins, String script) {
        T twin = twins.get(script.trim().replaceAll("\\s+", " ").replace('"', '\''));
        if (twin == null) {
            throw new BadCase("add a twin to Twins.java for the script: " + script);
        }
        return twin;
    }

    private static void emitting() {
        BOLTS.put("", b -> {});
        BOLTS.put(
                "split {field=sentence}",
                b -> Arrays.stream(b.input.getStringByField("sentence").split(" "))
                        .forEach(word -> b.emit(word)));
        BOLTS.put("count {by=[word]}", b -> b.emit(b.input.getValue(0), b.count(b.input.getValue(0))));
        BOLTS.put("emit([input.v]);", b -> b.emit(b.v()));
        BOLTS.put("emit([input.v, 'surplus']);", b -> b.emit(b.v(), "surplus"));
        BOLTS.put("emit('undeclared', [input.v]);", b -> b.emitOn("undeclared", b.v()));
        BOLTS.put(
                "emit(if input.v % 2 == 0 { 'even' } else { 'odd' }, [input.v]);",
                b -> b.emitOn((Integer) b.v() % 2 == 0 ? "even" : "odd", b.v()));
        BOLTS.put("if input.v > 0 { emit([input.v - 1]); }", b -> {
            if ((Integer) b.v() > 0) {
                b.emit((Integer) b.v() - 1);
            }
        });
        BOLTS.put("emit('picked', [input.v]);", b -> b.emitOn("picked", b.v()));
        BOLTS.put(
                "emit_direct(tasks_of('sink')[input.v], 'picked', [input.v]);",
                b -> b.emitDirect(b.task("sink", (Integer) b.v()), "picked", b.v()));
        BOLTS.put(
                "emit([task_id(), task_index(), input.component(), input.stream(), input.task()]);",
                b -> b.emit(
                        b.context.getThisTaskId(),
                        b.context.getThisTaskIndex(),
                        b.input.getSourceComponent(),
                        b.input.getSourceStreamId(),
                        b.input.getSourceTask()));
        BOLTS.put("emit(['tick']);", b -> b.emit("tick"));
        for (int most : new int[] {3, 100}) {
            BOLTS.put("state.seen += 1; if state.seen <= " + most + " { emit(['tick']); }", b -> {
                if (b.count("seen") <= most) {
                    b.emit("tick");
                }
            });
        }
        BOLTS.put("emit([input.v, config[input.v]]);", b -> b.emit(b.v(), b.config.get(b.v())));
        BOLTS.put("throw 'broken';", b -> {
            throw new IllegalStateException("broken");
        });
    }

    private static void acking() {
        BOLTS.put("fail(input);", b -> b.fail(b.input));
        BOLTS.put("emit_unanchored('default', [input.v]);", b -> b.collector.emit("default", row(b.v())));
        BOLTS.put("ack(input); ack(input);", b -> {
            b.ack(b.input);
            b.ack(b.input);
        });
        BOLTS.put("ack(input); fail(input);", b -> {
            b.ack(b.input);
            b.fail(b.input);
        });
        BOLTS.put("fail(input); ack(input);", b -> {
            b.fail(b.input);
            b.ack(b.input);
        });
        BOLTS.put("ack(input); emit([input.v]);", b -> {
            b.ack(b.input);
            b.emit(b.v());
        });
        BOLTS.put("emit([input.v]); fail(input);", b -> {
            b.emit(b.v());
            b.fail(b.input);
        });
        BOLTS.put("emit([input.v]); fail(input); ack(input);", b -> {
            b.emit(b.v());
            b.fail(b.input);
            b.ack(b.input);
        });
        BOLTS.put("state.seen += 1; if state.seen <= 2 { fail(input); }", b -> {
            if (b.count("seen") <= 2) {
                b.fail(b.input);
            }
        });
    }

    private static void holding() {
        BOLTS.put("state.held.push(input);", b -> b.held.add(b.input));
        BOLTS.put(
                "state.held.push(input); if state.held.len() == 3 { "
                        + "emit_anchored(state.held, 'default', [input.v]); for t in state.held { ack(t); } state.held = []; }",
                b -> {
                    b.held.add(b.input);
                    if (b.held.size() == 3) {
                        b.collector.emit("default", new ArrayList<>(b.held), row(b.v()));
                        b.held.forEach(b::ack);
                        b.held.clear();
                    }
                });
        BOLTS.put(
                "if input.v == 'hold' { state.held.push(input); } else { "
                        + "for t in state.held { if input.v == 'reset' { reset_timeout(t); } else { ack(t); } } ack(input); }",
                b -> {
                    if (b.v().equals("hold")) {
                        b.held.add(b.input);
                    } else {
                        b.held.forEach(b.v().equals("reset") ? b::resetTimeout : b::ack);
                        b.ack(b.input);
                    }
                });
    }
}
