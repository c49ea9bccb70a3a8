package stormglass.bridge;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.task.GeneralTopologyContext;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.InputDeclarer;
import org.apache.storm.tuple.Tuple;

/** Methods that JStorm added to Storm's classes. Translated code calls these instead, with the instance first. */
public final class JStormMethods {
    private JStormMethods() {}

    /** JStorm 2.2 runs the two alike. */
    public static InputDeclarer<?> localFirstGrouping(InputDeclarer<?> bolt, String from) {
        return bolt.localOrShuffleGrouping(from);
    }

    public static InputDeclarer<?> localFirstGrouping(InputDeclarer<?> bolt, String from, String stream) {
        return bolt.localOrShuffleGrouping(from, stream);
    }

    public static void setKryoRegisterRequired(Map<String, Object> config, boolean isRequired) {
        config.put(JStormKryoFactory.REGISTRATION_REQUIRED, isRequired);
    }

    public static Tuple getInputTuple(BasicOutputCollector collector) throws ReflectiveOperationException {
        Field input = BasicOutputCollector.class.getDeclaredField("inputTuple");
        input.setAccessible(true);
        return (Tuple) input.get(collector);
    }

    public static String getTopologyId(GeneralTopologyContext context) {
        return context.getStormId();
    }

    public static Map<String, Object> getStormConf(GeneralTopologyContext context) {
        return context.getConf();
    }

    public static Map<String, List<Integer>> getThisSourceComponentTasks(TopologyContext context) {
        return tasksOf(context, context.getThisSources().keySet().stream().map(GlobalStreamId::get_componentId));
    }

    public static Map<String, List<Integer>> getThisTargetComponentTasks(TopologyContext context) {
        return tasksOf(context, context.getThisTargets().values().stream().flatMap(it -> it.keySet().stream()));
    }

    private static Map<String, List<Integer>> tasksOf(TopologyContext context, Stream<String> components) {
        Map<String, List<Integer>> tasks = new HashMap<>();
        components.forEach(id -> tasks.put(id, context.getComponentTasks(id)));
        return tasks;
    }

    /** JStorm only shows it in its web pages, so here it goes to the task's log. */
    public static void reportError(TopologyContext context, String message) {
        System.out.println("reported error: " + message);
    }
}
