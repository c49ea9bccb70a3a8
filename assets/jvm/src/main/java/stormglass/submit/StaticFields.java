package stormglass.submit;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import stormglass.load.WorkerLoader;
import stormglass.threads.WorkerProcess;
import stormglass.values.View;

/** Follows the static fields of the user's own classes in one process, to find those that only main fills. */
public final class StaticFields implements WorkerProcess.StaticWatcher {
    private static final int MAX_SHOWN = 80;

    /** How the fields looked that main had changed when it submitted. */
    private final Map<String, String> filled;

    private final Map<String, Field> fields = new HashMap<>();
    private final Map<String, String> initial = new HashMap<>();
    private final Set<String> seen = new HashSet<>();
    private final Map<String, Integer> unjudged = new LinkedHashMap<>();
    private volatile boolean hasUnjudged;

    public StaticFields(Map<String, String> filled) {
        this.filled = filled;
    }

    @Override
    public void initialized(Class<?> type) {
        try {
            for (Field field : WorkerLoader.isOwn(type.getName()) ? type.getDeclaredFields() : new Field[0]) {
                if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && field.trySetAccessible()) {
                    String view = view(field);
                    synchronized (this) {
                        fields.put(type.getName() + "." + field.getName(), field);
                        initial.put(type.getName() + "." + field.getName(), view);
                    }
                }
            }
        } catch (LinkageError missingLibrary) {
            // A field's type is not on the class path, which need not trouble the code.
        }
    }

    @Override
    public void read(String field, int task) {
        if (filled.containsKey(field)) {
            synchronized (this) {
                if (seen.add(field)) {
                    unjudged.put(field, task);
                    hasUnjudged = true;
                }
            }
        }
    }

    /** How the fields look that have changed since their classes were initialized. */
    synchronized Map<String, String> changed() {
        Map<String, String> changed = new HashMap<>();
        new HashMap<>(fields).forEach((name, field) -> changed.put(name, view(field)));
        changed.entrySet().removeAll(initial.entrySet());
        return changed;
    }

    /**
     * Reports each task that has read a field which main filled. Call it when a call has ended: a field
     * that the worker has filled too by then is merely initialized on first use.
     */
    public void judge(BiConsumer<Integer, String> report) {
        if (!hasUnjudged) {
            return;
        }
        Map<String, Integer> read;
        synchronized (this) {
            read = new LinkedHashMap<>(unjudged);
            unjudged.clear();
            hasUnjudged = false;
        }
        read.forEach((name, task) -> {
            String own = fields.containsKey(name) ? view(fields.get(name)) : null;
            if (own != null && own.equals(initial.get(name))) {
                report.accept(
                        task,
                        "reads the static field " + name + ". In main it was " + shortened(filled.get(name))
                                + " when the topology was submitted, but in a worker it is " + shortened(own) + ".");
            }
        });
    }

    private static String view(Field field) {
        try {
            return View.of(field.get(null));
        } catch (IllegalAccessException | RuntimeException unreadable) {
            return "unreadable";
        }
    }

    private static String shortened(String text) {
        return text.length() <= MAX_SHOWN ? text : text.substring(0, MAX_SHOWN) + "…";
    }
}
