package stormglass.kafka;

import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import stormglass.services.Group.Place;
import stormglass.threads.SimulatedThread;

/**
 * The user's own kafka-clients, by reflection: each worker loads it anew, in any version and perhaps under
 * another package. Classes are named from {@code org.apache.kafka} on.
 */
final class Library {
    /** A constructor or a method, with its parameters as reference types. */
    private record Member(Executable code, Class<?>[] parameters, boolean[] takesNull) {
        static Member of(Executable code) {
            Class<?>[] types = code.getParameterTypes();
            boolean[] takesNull = new boolean[types.length];
            for (int index = 0; index < types.length; index++) {
                takesNull[index] = !types[index].isPrimitive();
            }
            code.trySetAccessible();
            return new Member(
                    code, MethodType.methodType(void.class, types).wrap().parameterArray(), takesNull);
        }

        boolean takes(Object[] arguments) {
            boolean fits = arguments.length == parameters.length;
            for (int index = 0; fits && index < arguments.length; index++) {
                fits = arguments[index] == null ? takesNull[index] : parameters[index].isInstance(arguments[index]);
            }
            return fits;
        }
    }

    private static final String CONSTRUCTOR = "<init>";
    private static final ClassValue<Map<String, List<Member>>> MEMBERS = new ClassValue<>() {
        @Override
        protected Map<String, List<Member>> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private final ClassLoader loader;
    private final String prefix;
    private final Map<String, Class<?>> classes = new ConcurrentHashMap<>();

    Library(Class<?> client) {
        loader = client.getClassLoader();
        prefix = client.getName().substring(0, client.getName().lastIndexOf("clients."));
    }

    /** Null if this version has none. */
    Class<?> type(String name) {
        return classes.computeIfAbsent(name, unseen -> {
            try {
                return Class.forName(prefix + name, false, loader);
            } catch (ClassNotFoundException older) {
                return null;
            }
        });
    }

    Object make(String name, Object... arguments) {
        return makeFirst(name, new Object[][] {arguments});
    }

    /** Takes the first list of arguments for which this version has a constructor. */
    Object makeFirst(String name, Object[]... choices) {
        for (Object[] arguments : choices) {
            Member member = type(name) == null ? null : find(type(name), CONSTRUCTOR, arguments);
            if (member != null) {
                return construct(member, arguments);
            }
        }
        throw new UnsupportedOperationException(
                "stormglass's simulated broker cannot construct the " + prefix + name + " of this kafka-clients");
    }

    /** The caller may hold the services' monitor, for which another thread would really wait. */
    private static Object construct(Member constructor, Object[] arguments) {
        SimulatedThread self = SimulatedThread.current();
        if (self == null) {
            return run(constructor, null, arguments);
        }
        self.mustNotBePreempted();
        try {
            return run(constructor, null, arguments);
        } finally {
            self.mayBePreempted();
        }
    }

    RuntimeException error(String name, Object... arguments) {
        return (RuntimeException) make(name.contains(".") ? name : "common.errors." + name, arguments);
    }

    Object constant(String type, String name) {
        return callStatic(type, "valueOf", name);
    }

    <T> T callStatic(String type, String name, Object... arguments) {
        return run(require(type(type), name, arguments), null, arguments);
    }

    static <T> T call(Object target, String name, Object... arguments) {
        return run(require(target.getClass(), name, arguments), target, arguments);
    }

    static boolean has(Object target, String name, Object... arguments) {
        return find(target.getClass(), name, arguments) != null;
    }

    /** A field that has no public accessor. */
    @SuppressWarnings("unchecked")
    static <T> T field(Object target, Class<?> owner, String name) {
        try {
            java.lang.reflect.Field field = owner.getDeclaredField(name);
            field.setAccessible(true);
            return (T) field.get(target);
        } catch (ReflectiveOperationException otherVersion) {
            throw new UnsupportedOperationException("stormglass's simulated broker needs " + owner.getName() + "."
                    + name + ", which this version lacks");
        }
    }

    private static Member require(Class<?> type, String name, Object[] arguments) {
        Member member = find(type, name, arguments);
        if (member == null) {
            throw new UnsupportedOperationException("stormglass's simulated broker needs " + type.getName() + "." + name
                    + ", which this version lacks");
        }
        return member;
    }

    private static Member find(Class<?> type, String name, Object[] arguments) {
        for (Member member : MEMBERS.get(type).computeIfAbsent(name, unseen -> members(type, name))) {
            if (member.takes(arguments)) {
                return member;
            }
        }
        return null;
    }

    private static List<Member> members(Class<?> type, String name) {
        List<Executable> all = new ArrayList<>(List.of(type.getDeclaredConstructors()));
        if (!name.equals(CONSTRUCTOR)) {
            all = new ArrayList<>(List.of(type.getMethods()));
            all.removeIf(method -> !method.getName().equals(name));
        }
        // The JVM lists them in no fixed order.
        all.sort(java.util.Comparator.comparing(Executable::toString));
        return all.stream().map(Member::of).toList();
    }

    @SuppressWarnings("unchecked")
    private static <T> T run(Member member, Object target, Object[] arguments) {
        try {
            return (T)
                    (member.code instanceof Method method
                            ? method.invoke(target, arguments)
                            : ((Constructor<?>) member.code).newInstance(arguments));
        } catch (InvocationTargetException thrown) {
            throw Library.<RuntimeException>unchecked(thrown.getCause());
        } catch (ReflectiveOperationException denied) {
            throw new IllegalStateException(denied);
        }
    }

    @SuppressWarnings("unchecked")
    private static <E extends Throwable> E unchecked(Throwable error) throws E {
        throw (E) error;
    }

    // Kafka's TopicPartition.

    Object topicPartition(Place place) {
        return make("common.TopicPartition", place.topic(), place.partition());
    }

    java.util.Set<Object> topicPartitions(Collection<Place> places) {
        java.util.Set<Object> all = new java.util.HashSet<>();
        places.forEach(place -> all.add(topicPartition(place)));
        return all;
    }

    static Place place(Object topicPartition) {
        return new Place(call(topicPartition, "topic"), Library.<Integer>call(topicPartition, "partition"));
    }

    static List<Place> places(Object topicPartitions) {
        return ((Collection<?>) topicPartitions).stream().map(Library::place).toList();
    }
}
