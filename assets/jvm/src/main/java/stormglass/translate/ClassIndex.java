package stormglass.translate;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** The classes as they will be when the code runs: Storm 2's and the JDK's, and behind those the user's. */
final class ClassIndex {
    static final String OBJECT = "java/lang/Object";
    private static final int OUTLINE = ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG;
    private static final Map<String, Boolean> IS_CURRENT = new HashMap<>();

    record Method(ClassNode owner, MethodNode node) {
        boolean is(int access) {
            return (node.access & access) != 0;
        }

        Type[] parameters() {
            return Type.getArgumentTypes(node.desc);
        }
    }

    private final List<OldJar> jars;
    private final OldNames names;
    private final Map<String, Optional<ClassNode>> outlines = new HashMap<>();
    private final Map<String, Set<String>> supertypes = new HashMap<>();

    ClassIndex(List<OldJar> jars, OldNames names) {
        this.jars = jars;
        this.names = names;
    }

    static boolean isCurrent(String name) {
        return IS_CURRENT.computeIfAbsent(name, unseen -> ClassLoader.getSystemResource(name + ".class") != null);
    }

    static ClassNode readCurrent(String name, int flags) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name + ".class")) {
            ClassNode type = new ClassNode();
            new ClassReader(in).accept(type, flags);
            return type;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** Null if no jar holds it. */
    byte[] oldBytes(String name) {
        return jars.stream()
                .filter(jar -> jar.files().contains(name + ".class"))
                .findFirst()
                .map(jar -> jar.read(name + ".class"))
                .orElse(null);
    }

    /** A class without its code, or null. */
    ClassNode outline(String name) {
        return outlines.computeIfAbsent(name, this::readOutline).orElse(null);
    }

    private Optional<ClassNode> readOutline(String name) {
        try {
            return isCurrent(name)
                    ? Optional.of(readCurrent(name, OUTLINE))
                    : Optional.ofNullable(oldBytes(name)).map(bytes -> names.read(bytes, OUTLINE));
        } catch (IllegalArgumentException forLaterJava) {
            return Optional.empty();
        }
    }

    /** The class itself, its superclasses from the nearest on, and its interfaces. */
    Set<String> supertypes(String name) {
        if (!supertypes.containsKey(name)) {
            Set<String> all = new LinkedHashSet<>(Set.of(name));
            supertypes.put(name, all);
            ClassNode type = outline(name);
            if (type != null && type.superName != null) {
                all.addAll(supertypes(type.superName));
                type.interfaces.forEach(each -> all.addAll(supertypes(each)));
            }
        }
        return supertypes.get(name);
    }

    Stream<ClassNode> hierarchy(String name) {
        return supertypes(name).stream().map(this::outline).filter(Objects::nonNull);
    }

    /** Those that it declares or inherits, but for Storm's private ones. */
    Stream<Method> methods(String name) {
        return hierarchy(name)
                .flatMap(type -> type.methods.stream().map(method -> new Method(type, method)))
                .filter(method -> !method.node.name.equals("<init>") || method.owner.name.equals(name))
                .filter(method -> isVisible(method.owner, method.node.access));
    }

    static boolean isVisible(ClassNode owner, int access) {
        return (access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0 || !isCurrent(owner.name);
    }

    /** Whether each of {@code given} may be passed as its counterpart in {@code wanted}. */
    boolean fit(Type[] given, Type[] wanted) {
        boolean fits = given.length == wanted.length;
        for (int position = 0; fits && position < given.length; position++) {
            fits = fits(given[position], wanted[position]);
        }
        return fits;
    }

    private boolean fits(Type given, Type wanted) {
        if (given.getSort() == Type.ARRAY && wanted.getSort() == Type.ARRAY) {
            return given.getDimensions() == wanted.getDimensions()
                    && fits(given.getElementType(), wanted.getElementType());
        }
        return given.equals(wanted)
                || given.getSort() == Type.OBJECT
                        && wanted.getSort() == Type.OBJECT
                        && supertypes(given.getInternalName()).contains(wanted.getInternalName());
    }
}
