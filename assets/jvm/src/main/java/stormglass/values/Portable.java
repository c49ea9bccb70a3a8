package stormglass.values;

import java.io.ByteArrayOutputStream;
import java.io.Externalizable;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.objenesis.ObjenesisHelper;
import stormglass.load.ContextClasses;
import stormglass.load.WorkerLoader;
import stormglass.threads.Stacks;
import stormglass.threads.Stacks.Refusal;

/**
 * Stands for one of the user's objects in Java's serialization, as its class's name and its fields by name. So the class
 * need not be {@link Serializable}, and may gain or lose fields before the object is read again.
 *
 * <p>Traces hold this class's name and format.
 */
public final class Portable implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int MOST_OBJECTS = 1_000_000;
    private static final Set<String> OWN_SERIALIZATION =
            Set.of("writeObject", "readObject", "writeReplace", "readResolve");

    /** Empty for a class that is left to Java's own serialization. */
    private static final ClassValue<Optional<Map<String, Field>>> FIELDS = new ClassValue<>() {
        @Override
        protected Optional<Map<String, Field>> computeValue(Class<?> type) {
            return isPlainData(type) ? Optional.of(fieldsOf(type)) : Optional.empty();
        }
    };

    private transient Object object;

    private Portable(Object object) {
        this.object = object;
    }

    /** What {@link Serializers#thaw} takes. It is empty if the object holds something like a thread or a lambda. */
    public static String freeze(Object object) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new Output(bytes)) {
            out.writeObject(object);
        } catch (IOException | RuntimeException | LinkageError | StackOverflowError notAllOfIt) {
            return "";
        }
        return Wire.textOf(bytes.toByteArray());
    }

    /** A copy, of the calling thread's own classes. */
    public static Object copy(Object object) {
        String frozen = Wire.isSimple(object) ? null : freeze(object);
        if ("".equals(frozen)) {
            throw new Refusal("a " + object.getClass().getTypeName() + " cannot be copied: it holds more than data");
        }
        return frozen == null ? object : Serializers.thaw(frozen);
    }

    private static final class Output extends ObjectOutputStream {
        private int objects;

        Output(ByteArrayOutputStream bytes) throws IOException {
            super(bytes);
            enableReplaceObject(true);
        }

        @Override
        protected Object replaceObject(Object object) throws IOException {
            if (++objects > MOST_OBJECTS) {
                throw new NotSerializableException("too many objects");
            }
            boolean isByFields =
                    object instanceof Optional || FIELDS.get(object.getClass()).isPresent();
            return isByFields ? new Portable(object) : object;
        }
    }

    private static boolean isPlainData(Class<?> type) {
        if (type.isArray() || type.isHidden() || Externalizable.class.isAssignableFrom(type)) {
            return false;
        }
        Class<?> each = type;
        for (; each.getClassLoader() instanceof WorkerLoader; each = each.getSuperclass()) {
            if (Serializable.class.isAssignableFrom(each)
                    && Arrays.stream(each.getDeclaredMethods())
                            .anyMatch(it -> OWN_SERIALIZATION.contains(it.getName()))) {
                return false;
            }
        }
        // The fields of the JDK's classes are closed, and only these have none that matter.
        boolean isEmptyBase = Modifier.isAbstract(each.getModifiers()) && !Serializable.class.isAssignableFrom(each);
        return each != type && (each == Object.class || isEmptyBase);
    }

    private static Map<String, Field> fieldsOf(Class<?> type) {
        Map<String, Field> fields = new LinkedHashMap<>();
        for (Class<?> each = type; each.getClassLoader() instanceof WorkerLoader; each = each.getSuperclass()) {
            for (Field field : each.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                    field.setAccessible(true);
                    String name = field.getName();
                    fields.put(fields.containsKey(name) ? each.getName() + "." + name : name, field);
                }
            }
        }
        return fields;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        out.writeUTF(object.getClass().getName());
        if (object instanceof Optional<?> optional) {
            out.writeObject(optional.orElse(null));
            return;
        }
        Map<String, Field> fields = FIELDS.get(object.getClass()).orElseThrow();
        out.writeInt(fields.size());
        for (Map.Entry<String, Field> field : fields.entrySet()) {
            out.writeUTF(field.getKey());
            try {
                out.writeObject(field.getValue().get(object));
            } catch (IllegalAccessException denied) {
                throw new IOException(denied);
            }
        }
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        String name = in.readUTF();
        if (name.equals(Optional.class.getName())) {
            object = Optional.ofNullable(in.readObject());
            return;
        }
        try {
            Class<?> type = ContextClasses.forName(name);
            // It exists before its fields are read, since they may lead back to it.
            object = type.isRecord() ? null : blank(type);
            Map<String, Object> values = new HashMap<>();
            for (int left = in.readInt(); left > 0; left--) {
                String field = in.readUTF();
                Object value = in.readObject();
                values.put(field, value instanceof Portable unfinished ? unfinished.object : value);
            }
            object = type.isRecord() ? newRecord(type, values) : fill(object, values);
        } catch (ClassNotFoundException gone) {
            throw new Refusal(
                    "the recording holds a " + gone.getMessage() + ", and that class is gone: record it again");
        } catch (ReflectiveOperationException | IllegalArgumentException unfit) {
            throw new Refusal("a recorded " + name + " does not fit today's class, so record it again: "
                    + Stacks.describe(unfit));
        }
    }

    private Object readResolve() {
        return object;
    }

    /** A constructor without parameters gives transient and new fields their first values, as it does under Kryo. */
    private static Object blank(Class<?> type) throws ReflectiveOperationException {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (NoSuchMethodException missing) {
            return ObjenesisHelper.newInstance(type);
        }
    }

    private static Object fill(Object blank, Map<String, Object> values) throws IllegalAccessException {
        for (Map.Entry<String, Field> field : fieldsOf(blank.getClass()).entrySet()) {
            if (values.containsKey(field.getKey())) {
                field.getValue().set(blank, values.get(field.getKey()));
            }
        }
        return blank;
    }

    private static Object newRecord(Class<?> type, Map<String, Object> values) throws ReflectiveOperationException {
        RecordComponent[] parts = type.getRecordComponents();
        Constructor<?> canonical = type.getDeclaredConstructor(
                Arrays.stream(parts).map(RecordComponent::getType).toArray(Class<?>[]::new));
        canonical.setAccessible(true);
        return canonical.newInstance(Arrays.stream(parts)
                .map(part -> values.getOrDefault(part.getName(), Array.get(Array.newInstance(part.getType(), 1), 0)))
                .toArray());
    }
}
