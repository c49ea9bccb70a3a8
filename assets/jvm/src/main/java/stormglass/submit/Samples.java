package stormglass.submit;

import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import stormglass.load.WorkerLoader;

/** Made-up values of a class, as a scenario's rows would write them. */
final class Samples {
    private static final int COUNT = 3;
    private static final int DEEPEST = 3;

    private Samples() {}

    /** None if text will do, or if none can be built. */
    static List<Object> of(Class<?> type) {
        List<Object> samples = new ArrayList<>();
        for (int number = 1; number <= COUNT && !type.isAssignableFrom(String.class); number++) {
            Object sample = standalone(type, number);
            if (sample == null || !canBeBuilt(sample)) {
                return List.of();
            }
            samples.add(sample);
        }
        return samples;
    }

    /** No parameter converts it, so it must be of that very class. */
    private static Object standalone(Class<?> type, int number) {
        Object argument = argument(type, "text", number, 0);
        if (type == Long.class) {
            return (long) number;
        } else if (type == Float.class || type == Short.class || type == Byte.class) {
            return definition(type, "valueOf", List.of(argument));
        } else if (type == BigInteger.class) {
            return definition(type, null, List.of(String.valueOf(number)));
        } else if (type == java.util.Set.class) {
            return definition(java.util.HashSet.class, null, List.of());
        }
        boolean isSpelt = type.isEnum() || type.isArray() || type == Character.class || type == BigDecimal.class;
        return isSpelt && argument != null ? definition(type, null, List.of(argument)) : argument;
    }

    /** Null if there is none. */
    private static Object argument(Class<?> given, String name, int number, int depth) {
        Class<?> type = Calls.boxed(given);
        if (type.isAssignableFrom(String.class) || type == byte[].class) {
            return name + "-" + number;
        } else if (type == Double.class || type == Float.class || type == BigDecimal.class) {
            return number + 0.5;
        } else if (Number.class.isAssignableFrom(type)) {
            return number;
        } else if (type == Boolean.class) {
            return number % 2 == 1;
        } else if (type == Character.class) {
            return String.valueOf(number);
        } else if (type.isEnum()) {
            Object[] constants = type.getEnumConstants();
            return constants.length == 0 ? null : ((Enum<?>) constants[(number - 1) % constants.length]).name();
        } else if (type.isArray() || type.isInterface() && Collection.class.isAssignableFrom(type)) {
            return List.of();
        } else if (type == Map.class) {
            return Map.of();
        } else if (type == java.time.Instant.class) {
            return definition(type, "parse", List.of("2024-01-01T00:00:0" + number + "Z"));
        } else if (type == java.util.UUID.class) {
            return definition(type, "fromString", List.of("00000000-0000-0000-0000-00000000000" + number));
        }
        boolean isOwn = type.getClassLoader() instanceof WorkerLoader && !Modifier.isAbstract(type.getModifiers());
        return isOwn && depth < DEEPEST ? constructed(type, number, depth + 1) : null;
    }

    /** By the constructor with the most parameters that takes these values. */
    private static Object constructed(Class<?> type, int number, int depth) {
        List<Constructor<?>> constructors = new ArrayList<>(Arrays.asList(type.getDeclaredConstructors()));
        constructors.sort(Comparator.<Constructor<?>>comparingInt(it -> -it.getParameterCount())
                .thenComparing(Constructor::toString));
        for (Constructor<?> constructor : constructors) {
            List<Object> arguments = new ArrayList<>();
            for (Parameter it : constructor.getParameters()) {
                arguments.add(argument(it.getType(), it.isNamePresent() ? it.getName() : "text", number, depth));
            }
            Object definition = definition(type, null, arguments);
            if (!constructor.isSynthetic() && !arguments.contains(null) && canBeBuilt(definition)) {
                return definition;
            }
        }
        return null;
    }

    private static Object definition(Class<?> type, String factory, List<Object> arguments) {
        Map<String, Object> definition = new HashMap<>(Map.of("class", type.getTypeName(), "args", arguments));
        if (factory != null) {
            definition.put("factory", factory);
        }
        return Map.of(Recipe.TAG, definition);
    }

    private static boolean canBeBuilt(Object sample) {
        try {
            Recipe.resolve(sample);
            return true;
        } catch (RuntimeException | LinkageError refused) {
            return false;
        }
    }
}
