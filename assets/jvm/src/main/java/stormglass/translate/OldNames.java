package stormglass.translate;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** What the classes of older Storms are called in Storm 2. One that Storm 2 lacks keeps its name. */
final class OldNames {
    static final String STORM = "org/apache/storm/";
    static final String BRIDGE = "stormglass/bridge/";

    /** What storm-core and jstorm-core hold. Connectors and examples share their top packages. */
    private static final Pattern OF_STORM = Pattern.compile("(backtype|org/apache)/storm/([^/]+|(annotation|blobstore"
            + "|callback|clojure|cluster|cluster_state|command|coordination|curator|daemon|dependency|drpc|event"
            + "|executor|generated|grouping|guava|hooks|http|localizer|logging|messaging|metric|metrics2|multilang"
            + "|netty|networktopography|nimbus|pacemaker|planner|scheduler|security|serialization|shade|spout|state"
            + "|stats|task|testing|thrift|topology|transactional|tuple|ui|utils|validation|windowing|zookeeper)/.*)"
            + "|(org/apache/)?storm/trident/([^/]+|(drpc|fluent|graph|operation|partition|planner|spout|state|testing"
            + "|topology|tuple|util|windowing)/.*)"
            + "|com/alibaba/jstorm/(batch|blobstore|cache|callback|client|cluster|common|config|container|daemon|drpc"
            + "|esotericsoftware|event|message|metrics?|queue|schedule|task|transactional|utils|window|zk)/.*"
            + "|(shade/storm|org/apache/thrift7)/.*");

    private static final Pattern DOTTED = Pattern.compile("(backtype\\.storm|storm\\.trident)\\.[\\w.$]+");

    private static final Map<String, String> PACKAGES = Map.of(
            "backtype/storm/", STORM,
            "storm/trident/", STORM + "trident/",
            "org/apache/thrift7/", STORM + "thrift/",
            "org/apache/storm/guava/", STORM + "shade/com/google/common/",
            "shade/storm/org/apache/thrift/", STORM + "thrift/",
            "shade/storm/org/objenesis/", "org/objenesis/",
            "com/alibaba/jstorm/esotericsoftware/", "com/esotericsoftware/");

    private static final Map<String, String> CLASSES = Map.of(
            "backtype/storm/generated/Nimbus$Client", STORM + "generated/Nimbus$Iface",
            "org/apache/storm/generated/Nimbus$Client", STORM + "generated/Nimbus$Iface",
            "backtype/storm/task/ICollectorCallback", BRIDGE + "CollectorCallback",
            "com/alibaba/jstorm/client/spout/IAckValueSpout", BRIDGE + "EmittedValues$Acked",
            "com/alibaba/jstorm/client/spout/IFailValueSpout", BRIDGE + "EmittedValues$Failed");

    private static final String PLAIN_THRIFT = "org/apache/thrift/";

    final boolean isJStorm;
    private final Map<String, String> renamed = new HashMap<>(CLASSES);
    private final Map<String, String> originals = new HashMap<>();

    OldNames(boolean isJStorm) {
        this.isJStorm = isJStorm;
    }

    static boolean isOfStorm(String name) {
        return OF_STORM.matcher(name).matches();
    }

    static boolean isMentionedIn(byte[] classFile) {
        String text = new String(classFile, StandardCharsets.ISO_8859_1);
        return text.contains("storm/") || text.contains("thrift7/") || text.contains("backtype.storm.");
    }

    /** The class with today's names for all but itself. {@code flags} are those of a {@link ClassReader}. */
    ClassNode read(byte[] bytes, int flags) {
        ClassReader reader = new ClassReader(bytes);
        // JStorm 2.1 does not shade Thrift, and the user may have other uses for that.
        boolean hasStormsThrift =
                isJStorm && new String(bytes, StandardCharsets.ISO_8859_1).contains("backtype/storm/generated/");
        UnaryOperator<String> rename = name -> name.equals(reader.getClassName())
                ? name
                : hasStormsThrift && name.startsWith(PLAIN_THRIFT)
                        ? STORM + "thrift/" + name.substring(PLAIN_THRIFT.length())
                        : current(name);
        ClassNode type = new ClassNode();
        reader.accept(new ClassRemapper(type, new Renaming(rename)), flags);
        return type;
    }

    /** Passes a class on unchanged, and tells of every class that it names. */
    static ClassVisitor noting(ClassVisitor next, Consumer<String> note) {
        return new ClassRemapper(next, new Renaming(name -> {
            note.accept(name);
            return name;
        }));
    }

    /** As the user knows it. */
    String original(String name) {
        return originals.getOrDefault(name, name).replace('/', '.');
    }

    private String current(String old) {
        String name = renamed.computeIfAbsent(
                old,
                unseen -> PACKAGES.entrySet().stream()
                        .filter(rule -> old.startsWith(rule.getKey()))
                        .map(rule ->
                                rule.getValue() + old.substring(rule.getKey().length()))
                        .filter(ClassIndex::isCurrent)
                        .findFirst()
                        .orElse(old));
        if (!name.equals(old)) {
            originals.putIfAbsent(name, old);
        }
        return name;
    }

    /** The constructor that replaces the deprecated one is not in the JDK's copy of ASM. */
    @SuppressWarnings("deprecation")
    private static final class Renaming extends Remapper {
        private final UnaryOperator<String> rename;

        Renaming(UnaryOperator<String> rename) {
            this.rename = rename;
        }

        @Override
        public String map(String name) {
            return rename.apply(name);
        }

        /** Settings and reflection name classes in strings. */
        @Override
        public Object mapValue(Object value) {
            return value instanceof String text && DOTTED.matcher(text).matches()
                    ? map(text.replace('.', '/')).replace('/', '.')
                    : super.mapValue(value);
        }
    }
}
