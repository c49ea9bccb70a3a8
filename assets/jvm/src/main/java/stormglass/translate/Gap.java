package stormglass.translate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Something that cannot be bridged. It is raised only when the code gets there, since a fat jar is
 * full of code that never runs.
 *
 * @param predicate a sentence without its subject, which is the class at fault
 */
record Gap(String predicate) implements Opcodes {
    private static final String USUAL_REMEDY = "do without it, or override the component in the scenario";

    private record Rule(Pattern names, String text) {
        Rule(String names, String text) {
            this(Pattern.compile(names), text);
        }

        static Optional<String> find(List<Rule> rules, String name) {
            return rules.stream()
                    .filter(rule -> rule.names.matcher(name).matches())
                    .map(Rule::text)
                    .findFirst();
        }
    }

    /** Classes that cannot work on Storm 2 even if the old jar is at hand. */
    private static final List<Rule> FEATURES = List.of(
            new Rule(
                    ".*/storm/(transactional/.*|(topology/base|testing)/\\w*Transactional.*)",
                    "Storm 2 has no transactional topologies: port this one to Trident"),
            new Rule(
                    "com/alibaba/jstorm/(batch|transactional)/\\w*TopologyBuilder",
                    "JStorm's batch and transaction topologies are not simulated: use a plain TopologyBuilder, or Trident"),
            new Rule(
                    "backtype/storm/topology/I?Control.*|com/alibaba/jstorm/task/execute/(spout/)?\\w*Collector",
                    "JStorm's control messages are not simulated: emit on an ordinary stream"),
            new Rule(
                    "backtype/storm/tuple/(I?TupleExt|TupleImplExt|BatchTuple)",
                    "tuples here are Storm's, not JStorm's: use only the methods of `Tuple`"),
            new Rule(
                    "com/alibaba/jstorm/(zk/.*|cluster/(StormZk|Distributed)ClusterState)",
                    "JStorm's ZooKeeper is not simulated: " + USUAL_REMEDY),
            new Rule(
                    ".*/storm/(Testing|clojure/.*)",
                    "Storm's Clojure code does not run here: build the topology in Java, with a TopologyBuilder"));

    /** Methods that would dial out. Their objects can be built all the same, so that a scenario can override them. */
    private static final List<Rule> ENTRIES = List.of(
            new Rule(
                    "(org/apache/|com/alibaba/j)?storm/kafka/(KafkaSpout\\.open"
                            + "|(ZkState|DynamicBrokersReader|DynamicPartitionConnections)\\.<init>)",
                    "reads Kafka through ZooKeeper and SimpleConsumer, which are not simulated: override the spout"
                            + " with `values` in the scenario, or move to storm-kafka-client"),
            new Rule(
                    "storm/kafka/(bolt/KafkaBolt|trident/TridentKafkaState)\\.prepare",
                    "writes with the producer of Kafka 0.8, which is not simulated: override the bolt in the"
                            + " scenario, or move to storm-kafka-client"));

    static Optional<Gap> ofFeature(String type) {
        return Rule.find(FEATURES, type).map(why -> new Gap("uses `" + type.replace('/', '.') + "`, but " + why));
    }

    static Optional<Gap> onEntry(String type, String method) {
        return Rule.find(ENTRIES, type + "." + method).map(Gap::new);
    }

    static Gap ofClass(String type) {
        return new Gap("uses `" + type.replace('/', '.') + "`, which Storm 2 lacks: add the jar that holds it, such as"
                + " the old storm-core, to the `jars`, or do without it");
    }

    static Gap ofMember(String name) {
        return new Gap("uses `" + name + "`, which Storm 2 lacks and stormglass does not bridge: " + USUAL_REMEDY);
    }

    static Gap ofMember(String name, String descriptor) {
        return ofMember(Stream.of(Type.getArgumentTypes(descriptor))
                .map(type -> type.getClassName().replaceAll(".*[.$]", ""))
                .collect(Collectors.joining(", ", name + "(", ")")));
    }

    static Gap ofInterface(String type, String method) {
        return new Gap("implements `" + type + "` without the `" + method + "` that Storm 2 calls: add that method,"
                + " or override the component in the scenario");
    }

    /** The instruction stays, so that the method's stack map frames still hold. */
    void raiseBefore(MethodNode method, AbstractInsnNode instruction) {
        LabelNode after = new LabelNode();
        if (instruction.getOpcode() == NEW) {
            moveUninitialized(method, instruction, after);
        }
        InsnList raise = new InsnList();
        raise.add(new LdcInsnNode(predicate));
        raise.add(new MethodInsnNode(
                INVOKESTATIC, OldNames.BRIDGE + "NotBridged", "raise", "(Ljava/lang/String;)V", false));
        raise.add(after);
        method.instructions.insertBefore(instruction, raise);
        method.maxStack++;
    }

    /** Frames name an object that is not yet constructed by the label of its {@code new}. */
    private static void moveUninitialized(MethodNode method, AbstractInsnNode creation, LabelNode label) {
        List<AbstractInsnNode> labels = new ArrayList<>();
        for (var node = creation.getPrevious(); node != null && node.getOpcode() < 0; node = node.getPrevious()) {
            labels.add(node);
        }
        for (AbstractInsnNode node : method.instructions) {
            if (node instanceof FrameNode frame) {
                Stream.of(frame.local, frame.stack)
                        .filter(types -> types != null)
                        .forEach(types -> labels.forEach(old -> Collections.replaceAll(types, old, label)));
            }
        }
    }
}
