package stormglass.submit;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.storm.trident.operation.CombinerAggregator;
import org.apache.storm.trident.operation.Consumer;
import org.apache.storm.trident.operation.FlatMapFunction;
import org.apache.storm.trident.operation.GroupedMultiReducer;
import org.apache.storm.trident.operation.MapFunction;
import org.apache.storm.trident.operation.MultiReducer;
import org.apache.storm.trident.operation.Operation;
import org.apache.storm.trident.operation.ReducerAggregator;
import org.apache.storm.trident.planner.ProcessorNode;
import org.apache.storm.trident.planner.SubtopologyBolt;
import org.apache.storm.trident.spout.RichSpoutBatchTriggerer;
import org.apache.storm.trident.spout.TridentSpoutCoordinator;
import org.apache.storm.trident.topology.MasterBatchCoordinator;
import org.apache.storm.trident.topology.TridentBoltExecutor;
import stormglass.values.PrivateFields;

/** Finds the user's operations within the components that Trident makes, whose ids say nothing. */
public final class Operations {
    private static final List<Class<?>> KINDS = List.of(
            Operation.class,
            CombinerAggregator.class,
            ReducerAggregator.class,
            MultiReducer.class,
            GroupedMultiReducer.class,
            MapFunction.class,
            FlatMapFunction.class,
            Consumer.class);
    /** The method of Trident's streams that makes each processor, or the wrapper in it. */
    private static final Map<String, String> METHODS = Map.ofEntries(
            Map.entry("EachProcessor", "each"),
            Map.entry("FilterExecutor", "filter"),
            Map.entry("ConsumerExecutor", "peek"),
            Map.entry("MapFunctionExecutor", "map"),
            Map.entry("FlatMapFunctionExecutor", "flatMap"),
            Map.entry("AggregateProcessor", "aggregate"),
            Map.entry("PartitionPersistProcessor", "persist"),
            Map.entry("StateQueryProcessor", "stateQuery"),
            Map.entry("MultiReducerProcessor", "multiReduce"),
            Map.entry("JoinerMultiReducer", "join"),
            Map.entry("PreservingFieldsOrderJoinerMultiReducer", "join"),
            Map.entry("IdentityMultiReducer", "merge"),
            Map.entry("WindowTridentProcessor", "window"),
            Map.entry("ProjectedProcessor", "project"));

    private Operations() {}

    /** Such as {@code each(Split), aggregate(Count)}; null if it is not Trident's. */
    static String describe(Object code) {
        if (code instanceof MasterBatchCoordinator) {
            return "starts and commits batches";
        } else if (code instanceof TridentSpoutCoordinator) {
            return "plans batches of " + simpleName(spoutOf(code));
        } else if (code instanceof RichSpoutBatchTriggerer) {
            return simpleName(PrivateFields.get(code, "delegate"));
        } else if (!(code instanceof TridentBoltExecutor)) {
            return null;
        }
        Object bolt = PrivateFields.get(code, "bolt");
        if (!(bolt instanceof SubtopologyBolt)) {
            return simpleName(spoutOf(bolt));
        }
        // Trident adds the filter where it needs a node between two partitionings.
        String names = nodesOf(bolt).stream()
                .map(Operations::nameOf)
                .filter(name -> !name.equals("filter(TrueFilter)") && !name.equals("project"))
                .collect(Collectors.joining(", "));
        return names.isEmpty() ? "passes tuples on" : names;
    }

    /** In the order in which they were written. */
    public static List<ProcessorNode> nodesOf(Object bolt) {
        Collection<?> nodes = bolt instanceof SubtopologyBolt ? PrivateFields.get(bolt, "nodes") : List.of();
        return nodes.stream()
                .filter(ProcessorNode.class::isInstance)
                .map(ProcessorNode.class::cast)
                .sorted(Comparator.comparingInt(node -> node.creationIndex))
                .toList();
    }

    public static String nameOf(ProcessorNode node) {
        String method = "";
        for (Object layer = node.processor; layer != null; layer = within(layer)) {
            method = METHODS.getOrDefault(simpleName(layer), method);
        }
        Object code = codeOf(node);
        return isWrapper(code) || simpleName(code).isEmpty() ? method : method + "(" + simpleName(code) + ")";
    }

    /** The user's function, filter or aggregator; of several, the first. */
    public static Object codeOf(ProcessorNode node) {
        Object code = node.processor;
        for (Object inner = within(code); inner != null; inner = within(code)) {
            code = inner;
        }
        return code;
    }

    /** The user's spout within Trident's executors. */
    public static Object spoutOf(Object executor) {
        boolean isExecutor = executor.getClass().getName().matches(".*\\.trident\\.spout\\.\\w+(Executor|Coordinator)");
        return isExecutor ? spoutOf(PrivateFields.get(executor, "spout")) : executor;
    }

    private static boolean isWrapper(Object code) {
        String name = code.getClass().getName();
        return name.matches("org\\.apache\\.storm\\.trident\\.(planner|operation\\.impl|state|windowing)\\..*")
                && !name.endsWith("TrueFilter");
    }

    private static Object within(Object wrapper) {
        for (Field field : isWrapper(wrapper) ? wrapper.getClass().getDeclaredFields() : new Field[0]) {
            Object value = PrivateFields.get(wrapper, field.getName());
            Object first = value instanceof Object[] several && several.length > 0 ? several[0] : value;
            if (KINDS.stream().anyMatch(kind -> kind.isInstance(first))) {
                return first;
            }
        }
        return null;
    }

    /** Empty for a lambda or an anonymous class. */
    private static String simpleName(Object code) {
        return code.getClass().isSynthetic() ? "" : code.getClass().getSimpleName();
    }
}
