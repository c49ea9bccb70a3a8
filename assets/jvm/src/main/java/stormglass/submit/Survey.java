package stormglass.submit;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.storm.drpc.DRPCSpout;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import stormglass.load.ContextClasses;
import stormglass.load.WorkerLoader;
import stormglass.values.PrivateFields;
import stormglass.values.Wire;

/**
 * What a component's object and classes show of its input, for a first scenario. The component is not opened, since
 * that might reach a real database. The other half is survey.rs.
 */
final class Survey {
    private static final Pattern TOPIC = Pattern.compile("[\\w.-]+");
    private static final Pattern TUPLE_GETTER = Pattern.compile("get(\\w+?)(ByField)?");
    private static final Map<String, String> CLASSES_BY_GETTER = Map.of("Binary", "[B", "Value", "");

    private final Set<String> topics = new TreeSet<>();
    /** By the name or the position of a tuple's field. */
    private final Map<String, Object> samples = new HashMap<>();

    private final Set<Class<?>> classes = new LinkedHashSet<>();
    private boolean usesKafka;
    private String function;

    private Survey() {}

    static Object of(Object serialized) {
        Survey survey = new Survey();
        for (Object part : partsOf(Wire.bytesOf(serialized))) {
            survey.look(part);
        }
        survey.classes.forEach(survey::readCode);
        Map<String, Object> result = new HashMap<>(Map.of("samples", survey.samples));
        result.put("topics", new ArrayList<>(survey.usesKafka ? survey.topics : Set.of()));
        result.put("function", survey.function);
        return result;
    }

    /** Every object within a serialized one. */
    private static List<Object> partsOf(byte[] serialized) {
        List<Object> parts = new ArrayList<>();
        try (ObjectInputStream in = new ContextClasses.Input(new ByteArrayInputStream(serialized)) {
            {
                enableResolveObject(true);
            }

            @Override
            protected Object resolveObject(Object part) {
                parts.add(part);
                return part;
            }
        }) {
            in.readObject();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        } catch (ClassNotFoundException missing) {
            throw new IllegalStateException(missing);
        }
        return parts;
    }

    private void look(Object part) {
        function = part instanceof DRPCSpout ? PrivateFields.get(part, "function") : function;
        Class<?> first = part == null ? Object.class : part.getClass();
        for (Class<?> type = first; type.getClassLoader() instanceof WorkerLoader; type = type.getSuperclass()) {
            classes.add(type);
            for (Field field : type.getDeclaredFields()) {
                boolean namesTopic = field.getName().toLowerCase(Locale.ROOT).matches(".*topic(s|names?)?");
                if (namesTopic && (field.getModifiers() & Modifier.TRANSIENT) == 0 && field.trySetAccessible()) {
                    addTopics(field, part);
                }
            }
        }
    }

    private void addTopics(Field field, Object owner) {
        try {
            Object value = field.get(owner);
            Collection<?> names = value instanceof Collection<?> all
                    ? all
                    : value instanceof Object[] all ? Wire.list(all) : Wire.list(value);
            for (Object name : names) {
                if (name instanceof String text && TOPIC.matcher(text).matches()) {
                    topics.add(text);
                }
            }
        } catch (IllegalAccessException denied) {
            throw new IllegalStateException(denied);
        }
    }

    private void readCode(Class<?> type) {
        ClassNode node = new ClassNode();
        try (InputStream in =
                ClassLoader.getSystemResourceAsStream(type.getName().replace('.', '/') + ".class")) {
            if (in == null) {
                return;
            }
            new ClassReader(in.readAllBytes()).accept(node, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        for (MethodNode method : node.methods) {
            for (AbstractInsnNode instruction : method.instructions) {
                if (instruction instanceof MethodInsnNode call) {
                    usesKafka |= call.owner.startsWith("org/apache/kafka/clients/");
                    noteRead(call);
                }
            }
        }
    }

    /** Finds {@code input.getLong(0)} and {@code (Order) input.getValueByField("order")}. */
    private void noteRead(MethodInsnNode call) {
        Matcher getter = TUPLE_GETTER.matcher(call.name);
        boolean takesField = call.desc.startsWith("(I)") || call.desc.startsWith("(Ljava/lang/String;)");
        Object field = takesField ? constantOf(call.getPrevious()) : null;
        if (field == null || !call.owner.matches("org/apache/storm/.*/(I|Trident)?Tuple") || !getter.matches()) {
            return;
        }
        String type = call.getNext() instanceof TypeInsnNode cast && cast.getOpcode() == Opcodes.CHECKCAST
                ? cast.desc.replace('/', '.')
                : CLASSES_BY_GETTER.getOrDefault(getter.group(1), "java.lang." + getter.group(1));
        try {
            List<Object> values = Samples.of(ContextClasses.forName(type));
            if (!values.isEmpty()) {
                samples.putIfAbsent(field.toString(), values);
            }
        } catch (ClassNotFoundException unknown) {
            // Any value will do then.
        }
    }

    private static Object constantOf(AbstractInsnNode node) {
        if (node.getOpcode() >= Opcodes.ICONST_0 && node.getOpcode() <= Opcodes.ICONST_5) {
            return node.getOpcode() - Opcodes.ICONST_0;
        }
        return node instanceof LdcInsnNode text ? text.cst : node instanceof IntInsnNode small ? small.operand : null;
    }
}
