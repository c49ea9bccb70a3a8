package stormglass.submit;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import stormglass.threads.Stacks.Refusal;

/** Calls constructors and methods with values from YAML, converting them as Flux does. */
final class Calls {
    private static final Object UNFIT = new Object();
    private static final Map<Class<?>, Function<Number, Object>> NUMBERS = Map.of(
            Integer.class,
            Number::intValue,
            Long.class,
            Number::longValue,
            Double.class,
            Number::doubleValue,
            Float.class,
            Number::floatValue,
            Short.class,
            Number::shortValue,
            Byte.class,
            Number::byteValue);

    private Calls() {}

    static Object constructor(Class<?> type, List<Object> arguments) throws ReflectiveOperationException {
        Constructor<?> chosen =
                choose(List.of(type.getDeclaredConstructors()), arguments, "constructor of " + type.getName());
        return chosen.newInstance(fit(chosen, arguments));
    }

    /** A static method if there is no instance. */
    static Object method(Class<?> type, Object instance, String name, List<Object> arguments)
            throws ReflectiveOperationException {
        List<Method> named = Arrays.stream(type.getMethods())
                .filter(method -> method.getName().equals(name))
                .filter(method -> instance != null || Modifier.isStatic(method.getModifiers()))
                .toList();
        Method chosen = choose(named, arguments, "method `" + name + "` of " + type.getName());
        return chosen.invoke(instance, fit(chosen, arguments));
    }

    static void field(Object instance, String name, Object value) throws IllegalAccessException {
        for (Field field : instance.getClass().getFields()) {
            if (field.getName().equals(name) && convert(value, field.getType()) != UNFIT) {
                field.set(instance, convert(value, field.getType()));
                return;
            }
        }
        throw new Refusal(instance.getClass().getName() + " has no setter or public field `" + name + "` for " + value);
    }

    /** The candidate that needs the fewest conversions. */
    private static <T extends Executable> T choose(List<T> candidates, List<Object> arguments, String what) {
        Comparator<T> byConversions = Comparator.comparingInt(candidate -> conversions(candidate, arguments));
        T chosen = candidates.stream()
                .filter(candidate -> candidate.getParameterCount() == arguments.size())
                .filter(candidate -> Arrays.stream(fit(candidate, arguments)).noneMatch(value -> value == UNFIT))
                .min(byConversions.thenComparing(Executable::toString))
                .orElseThrow(() -> new Refusal("no " + what + " takes " + arguments
                        + candidates.stream()
                                .map(candidate -> "\n  there is " + candidate)
                                .collect(Collectors.joining())));
        chosen.trySetAccessible();
        return chosen;
    }

    private static int conversions(Executable candidate, List<Object> arguments) {
        int count = 0;
        for (int index = 0; index < arguments.size(); index++) {
            count += boxed(candidate.getParameterTypes()[index]).isInstance(arguments.get(index)) ? 0 : 1;
        }
        return count;
    }

    private static Object[] fit(Executable candidate, List<Object> arguments) {
        Object[] values = new Object[arguments.size()];
        Arrays.setAll(values, index -> convert(arguments.get(index), candidate.getParameterTypes()[index]));
        return values;
    }

    private static Object convert(Object value, Class<?> type) {
        if (value == null) {
            return type.isPrimitive() ? UNFIT : null;
        } else if (boxed(type).isInstance(value)) {
            return value;
        } else if (value instanceof Number number && NUMBERS.containsKey(boxed(type))) {
            return NUMBERS.get(boxed(type)).apply(number);
        } else if (value instanceof String name && type.isEnum()) {
            return Arrays.<Object>stream(type.getEnumConstants())
                    .filter(constant -> ((Enum<?>) constant).name().equals(name))
                    .findFirst()
                    .orElse(UNFIT);
        } else if (value instanceof List<?> items && type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), items.size());
            for (int index = 0; index < items.size(); index++) {
                Object item = convert(items.get(index), type.getComponentType());
                if (item == UNFIT) {
                    return UNFIT;
                }
                Array.set(array, index, item);
            }
            return array;
        }
        return UNFIT;
    }

    private static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }
}
