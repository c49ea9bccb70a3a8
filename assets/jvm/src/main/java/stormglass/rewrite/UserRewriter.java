package stormglass.rewrite;

import static stormglass.rewrite.Code.HOOKS;
import static stormglass.rewrite.Code.SEEDS;
import static stormglass.rewrite.Code.list;

import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * Rewrites the classes of users and of their libraries. Only here may a thread be preempted: these
 * classes start afresh in every run, so the points at which the seed chooses are always the same.
 */
public final class UserRewriter implements Opcodes {
    /** Calls through which threads share things. */
    private static final Pattern SHARING = Pattern.compile("java/util/(concurrent/(?!TimeUnit|ThreadLocalRandom).*"
            + "|\\w*(Map|Queue|Deque|Set|List)|Collection|Hashtable|Vector|Timer)|org/apache/storm/.*OutputCollector");

    private static final Redirects REDIRECTS = new Redirects()
            .withRandomSources()
            .withConstructor(Code.OBJECT, SEEDS + "$PlainObject")
            .ofStatic("java/lang/System", SEEDS, "identityHashCode(Ljava/lang/Object;)I")
            .ofStatic("java/lang/ClassLoader", HOOKS, "getSystemClassLoader()Ljava/lang/ClassLoader;");

    private final Function<String, byte[]> userClasses;
    private final ClassLoader shared;
    private final Predicate<String> isOwn;
    private final Map<String, Optional<ClassNode>> outlines = new ConcurrentHashMap<>();

    /**
     * {@code userClasses} gives null for what is not one. {@code isOwn} picks the user's own classes
     * from those of libraries.
     */
    public UserRewriter(Function<String, byte[]> userClasses, ClassLoader shared, Predicate<String> isOwn) {
        this.userClasses = userClasses;
        this.shared = shared;
        this.isOwn = isOwn;
    }

    public byte[] rewrite(byte[] bytes) {
        Set<String> tooLarge = new HashSet<>();
        while (true) {
            try {
                return rewrite(bytes, tooLarge);
            } catch (MethodTooLargeException error) {
                if (!tooLarge.add(error.getMethodName() + error.getDescriptor())) {
                    throw error;
                }
            }
        }
    }

    private byte[] rewrite(byte[] bytes, Set<String> tooLarge) {
        ClassNode type = Code.read(bytes);
        addInitializer(type);
        for (MethodNode method : type.methods) {
            boolean isInitializer = method.name.equals(Code.INITIALIZER);
            boolean hasRoom = !tooLarge.contains(method.name + method.desc);
            if (hasRoom) {
                skipHandlersWhenDead(method);
                ClassUses.announce(method, used -> !used.equals(type.name) && hasInitializer(used));
            }
            REDIRECTS.apply(method, this::inheritsFromThread);
            Monitors.rewrite(type, method);
            addPoints(method, hasRoom && !isInitializer);
            if (isInitializer) {
                Type self = Type.getObjectType(type.name);
                Code.surround(
                        type,
                        method,
                        list(new LdcInsnNode(self), Code.call(HOOKS, "enterInitializer", "(Ljava/lang/Class;)V")),
                        () -> list(new LdcInsnNode(self), Code.call(HOOKS, "exitInitializer", "(Ljava/lang/Class;)V")),
                        new Object[0]);
            } else if (hasRoom && method.instructions.size() > 0) {
                method.instructions.insert(Code.call(Code.LIFETIME, "enterMethod", "()V"));
            }
        }
        addIdentityHash(type);
        return Code.write(SerialVersions.keep(bytes, type));
    }

    /** Its end is when the first values of static fields are noted. */
    private void addInitializer(ClassNode type) {
        boolean hasStatics = type.fields.stream().anyMatch(it -> Code.has(it.access, ACC_STATIC) && it.value == null);
        if (isOwn.test(type.name)
                && hasStatics
                && type.methods.stream().noneMatch(it -> it.name.equals(Code.INITIALIZER))) {
            MethodNode initializer = new MethodNode(ACC_STATIC, Code.INITIALIZER, "()V", null, null);
            initializer.instructions.add(new InsnNode(RETURN));
            type.methods.add(initializer);
        }
    }

    private void addPoints(MethodNode method, boolean mayYield) {
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            boolean isShared = false;
            if (instruction instanceof MethodInsnNode call) {
                if (call.getOpcode() == INVOKESPECIAL && (call.owner + call.name).equals("java/lang/ObjecthashCode")) {
                    method.instructions.set(call, Code.call(SEEDS, "identityHashCode", "(Ljava/lang/Object;)I"));
                    continue;
                }
                isShared = call.owner.equals(HOOKS) && call.name.equals("enter")
                        || !call.name.equals("<init>")
                                && SHARING.matcher(call.owner).matches();
            } else if (instruction instanceof FieldInsnNode access && mayYield) {
                String owner = declarerOf(access.owner, access.name);
                isShared = owner != null && Code.has(field(owner, access.name).access, ACC_VOLATILE);
                if (access.getOpcode() == GETSTATIC && owner != null && isOwn.test(owner)) {
                    method.instructions.insert(
                            access,
                            list(
                                    new LdcInsnNode(owner.replace('/', '.') + "." + access.name),
                                    Code.call(HOOKS, "readsStatic", "(Ljava/lang/String;)V")));
                }
            }
            if (isShared && mayYield) {
                method.instructions.insertBefore(instruction, Code.hook("mayYield"));
            }
        }
    }

    /** Except for those that release a monitor. */
    private static void skipHandlersWhenDead(MethodNode method) {
        Set<LabelNode> handlers = new HashSet<>();
        for (TryCatchBlockNode block : method.tryCatchBlocks) {
            AbstractInsnNode first = Code.instructionAt(block.handler);
            if (handlers.add(block.handler) && first.getOpcode() == ASTORE && !releasesMonitor(first)) {
                Code.insertAfterTry(method, first, Code.hook("throwIfDead"));
            }
        }
    }

    private static boolean releasesMonitor(AbstractInsnNode store) {
        AbstractInsnNode load = Code.instructionAt(store.getNext());
        AbstractInsnNode next = load == null ? null : Code.instructionAt(load.getNext());
        return next != null && next.getOpcode() == MONITOREXIT;
    }

    /** The topmost of the user's classes in a hierarchy holds it for all. */
    private void addIdentityHash(ClassNode type) {
        if (Code.has(type.access, ACC_INTERFACE | ACC_ENUM | ACC_MODULE) || outline(type.superName) != null) {
            return;
        }
        try {
            Class<?> parent = Class.forName(type.superName.replace('/', '.'), false, shared);
            if (parent == Record.class) {
                return;
            }
            if (parent.getMethod("hashCode").getDeclaringClass() == Object.class && !declares(type, "hashCode()I")) {
                IdentityHashes.addHashCode(type);
            }
            IdentityHashes.addField(type);
            type.interfaces.add(SEEDS + "$Identified");
        } catch (ReflectiveOperationException missing) {
            // Defining the class will say what is missing.
        }
    }

    private boolean inheritsFromThread(String owner, String method) {
        ClassNode type = outline(owner);
        return type == null
                ? owner.equals(Code.THREAD)
                : !declares(type, method) && inheritsFromThread(type.superName, method);
    }

    private boolean hasInitializer(String name) {
        ClassNode type = outline(name);
        return type != null && (declares(type, Code.INITIALIZER + "()V") || hasInitializer(type.superName));
    }

    private static boolean declares(ClassNode type, String method) {
        return type.methods.stream().anyMatch(it -> method.equals(it.name + it.desc));
    }

    /** Null unless one of the user's classes declares it. */
    private String declarerOf(String owner, String name) {
        ClassNode type = outline(owner);
        return type == null ? null : field(owner, name) != null ? owner : declarerOf(type.superName, name);
    }

    private FieldNode field(String owner, String name) {
        for (FieldNode field : outline(owner).fields) {
            if (field.name.equals(name)) {
                return field;
            }
        }
        return null;
    }

    /** One of the user's classes without its code, or null. */
    private ClassNode outline(String name) {
        return outlines.computeIfAbsent(
                        name,
                        unseen -> Optional.ofNullable(userClasses.apply(name)).map(bytes -> {
                            ClassNode type = new ClassNode();
                            new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
                            return type;
                        }))
                .orElse(null);
    }
}
