package stormglass.values;

import java.lang.reflect.Field;
import stormglass.threads.Stacks.Refusal;

/** Reads and sets fields of Storm's own objects that have no accessor. */
public final class PrivateFields {
    private PrivateFields() {}

    public static <T> T get(Object object, String name) {
        try {
            return Wire.as(find(object, name).get(object));
        } catch (IllegalAccessException denied) {
            throw new IllegalStateException(denied);
        }
    }

    public static void set(Object object, String name, Object value) {
        try {
            find(object, name).set(object, value);
        } catch (IllegalAccessException denied) {
            throw new IllegalStateException(denied);
        }
    }

    /** A user's subclass may have a field of the same name. Older Storms begin names with an underscore. */
    private static Field find(Object object, String name) {
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field :
                    type.getName().startsWith("org.apache.storm.") ? type.getDeclaredFields() : new Field[0]) {
                if (field.getName().equals(name) || field.getName().equals("_" + name)) {
                    field.setAccessible(true);
                    return field;
                }
            }
        }
        throw new Refusal("this version of Storm has no field `" + name + "` in "
                + object.getClass().getName());
    }
}
