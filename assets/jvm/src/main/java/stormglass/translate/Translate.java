package stormglass.translate;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/**
 * Copies jars that were built for an older Storm, so that they link against the Storm 2 on this
 * program's class path. The other half is old_storm.rs.
 */
public final class Translate implements Opcodes {
    private final OldNames names;
    private final ClassIndex index;
    private final CallLinker calls;
    private final OverrideLinker overrides;

    /** The classes of the old Storm and of the bridge that translated code names. */
    private final Set<String> reached = new HashSet<>();

    private final Deque<String> waiting = new ArrayDeque<>();
    private final Set<String> superclasses = new HashSet<>();

    private Translate(List<OldJar> jars, boolean isJStorm) {
        names = new OldNames(isJStorm);
        index = new ClassIndex(jars, names);
        calls = new CallLinker(index, names);
        overrides = new OverrideLinker(index, names);
    }

    /**
     * The arguments are a new folder, whether the code is JStorm's, and its jars and folders of classes.
     * Each of those that must change becomes {@code POSITION.jar}, and what they all need {@code bridge.jar}.
     */
    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectory(Path.of(arguments[0]));
        List<OldJar> jars = new ArrayList<>();
        for (String path : List.of(arguments).subList(2, arguments.length)) {
            jars.add(new OldJar(Path.of(path)));
        }
        Translate translation = new Translate(jars, Boolean.parseBoolean(arguments[1]));
        for (int position = 0; position < jars.size(); position++) {
            translation.copy(jars.get(position), folder.resolve(position + ".jar"));
        }
        OldJar.write(folder.resolve("bridge.jar"), translation.reachedClasses());
    }

    private void copy(OldJar jar, Path target) throws IOException {
        Map<String, OldJar.Content> files = new TreeMap<>();
        boolean hasChanged = false;
        for (String file : jar.files()) {
            if (OldNames.isOfStorm(file) || jar.isStormSetting(file)) {
                hasChanged = true;
            } else if (file.endsWith(".class") && OldNames.isMentionedIn(jar.read(file))) {
                byte[] translated = translate(jar.read(file));
                files.put(file, () -> translated);
                hasChanged = true;
            } else if (!OldJar.isSignature(file)) {
                files.put(file, () -> jar.readForCopy(file));
            }
        }
        if (hasChanged) {
            OldJar.write(target, files);
        }
    }

    private byte[] translate(byte[] bytes) {
        ClassNode type;
        try {
            type = names.read(bytes, 0);
        } catch (IllegalArgumentException forLaterJava) {
            // It may never be loaded. If it is, the loader says what is wrong.
            return bytes;
        }
        calls.link(type);
        overrides.link(type);
        superclasses.add(type.superName);
        return write(type);
    }

    private byte[] write(ClassNode type) {
        ClassWriter writer = new ClassWriter(0);
        type.accept(OldNames.noting(writer, name -> {
            if ((OldNames.isOfStorm(name) || name.startsWith(OldNames.BRIDGE)) && reached.add(name)) {
                waiting.add(name);
            }
        }));
        return writer.toByteArray();
    }

    /** The bridge is among them because the jars may also go to a real Flink, which has no host. */
    private Map<String, OldJar.Content> reachedClasses() {
        Map<String, OldJar.Content> files = new TreeMap<>();
        Set<String> missing = new TreeSet<>();
        for (String name = waiting.poll(); name != null; name = waiting.poll()) {
            if (name.startsWith(OldNames.BRIDGE)) {
                byte[] bytes = write(ClassIndex.readCurrent(name, 0));
                files.put(name + ".class", () -> bytes);
            } else if (index.outline(name) == null) {
                missing.add(name);
            } else if (!ClassIndex.isCurrent(name)) {
                byte[] bytes = translate(index.oldBytes(name));
                files.put(name + ".class", () -> bytes);
            }
        }
        missing.forEach(name -> files.put(name + ".class", () -> placeholder(name)));
        return files;
    }

    /**
     * An empty class, without which the JVM would refuse a whole class for one branch that never runs.
     * Where possible it is an interface, to which the verifier lets anything be assigned.
     */
    private byte[] placeholder(String name) {
        boolean isException = name.endsWith("Exception");
        int kind = isException || superclasses.contains(name) ? ACC_SUPER : ACC_INTERFACE | ACC_ABSTRACT;
        ClassWriter writer = new ClassWriter(0);
        writer.visit(
                V1_8, ACC_PUBLIC | kind, name, null, isException ? "java/lang/Exception" : ClassIndex.OBJECT, null);
        return writer.toByteArray();
    }
}
