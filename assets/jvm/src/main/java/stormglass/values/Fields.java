package stormglass.values;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;

/** The fields of a spout or a bolt that hold its state. */
public final class Fields {
    private Fields() {}

    /** By name, transient ones too. Collectors, contexts and loggers are left out. */
    public static Map<String, Object> of(Object code) throws IllegalAccessException {
        Map<String, Object> state = new HashMap<>();
        for (Class<?> type = code.getClass(); type.getClassLoader() != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && field.trySetAccessible()) {
                    Object value = field.get(code);
                    if (View.isData(value)) {
                        state.putIfAbsent(field.getName(), value);
                    }
                }
            }
        }
        return state;
    }
}
