package stormglass.rewrite;

import static stormglass.rewrite.Code.HOOKS;
import static stormglass.rewrite.Code.LIFETIME;
import static stormglass.rewrite.Code.SEEDS;
import static stormglass.rewrite.Code.THREAD;
import static stormglass.rewrite.Code.call;
import static stormglass.rewrite.Code.list;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Writes the folder for {@code --patch-module java.base}, once for each JDK. All of
 * {@code java.util.concurrent} waits by parking, so the real classes run on the simulated clock.
 * The JVM does not verify these classes, so jumps that are added need no frames.
 */
public final class JdkPatch implements Opcodes {
    private static final Pattern SIMULATED = Pattern.compile("java/(util/(concurrent/.*|[^/]*)|time/.*"
            + "|lang/(Thread|ThreadLocal(\\$.*)?|InheritableThreadLocal|ref/ReferenceQueue)|io/(Piped.*|PrintStream)"
            + "|text/SimpleDateFormat)|sun/util/(calendar/.*|locale/provider/CalendarProviderImpl)");
    /** A certificate that is valid today must not seem to lie in the future. */
    private static final Pattern ON_REAL_DATE =
            Pattern.compile("sun/security/(validator|provider/certpath|x509|ssl)/.*");

    /** Methods that reach the real world, and what a finding says of each. */
    private static final Map<String, String> REAL_WORLD = Map.of(
            "sun/nio/ch/Net.socket", "opened a socket",
            "sun/nio/ch/Net.serverSocket", "opened a socket",
            "sun/nio/ch/UnixDomainSockets.socket", "opened a socket",
            "sun/nio/ch/SelectorImpl.<init>", "opened a selector",
            "sun/nio/fs/AbstractWatchService.<init>", "began to watch files",
            "java/lang/ProcessBuilder.start", "started a process",
            "java/lang/VirtualThread.start", "started a virtual thread");

    /** Static fields of which each worker has its own. */
    private static final Set<String> OF_THE_WORKER = Set.of(
            "java/util/Timer.nextSerialNumber",
            "java/util/concurrent/Executors$DefaultThreadFactory.poolNumber",
            "java/util/concurrent/ThreadLocalRandom.seeder",
            "java/util/concurrent/ThreadLocalRandom.probeGenerator",
            "java/util/concurrent/ForkJoinPool.common",
            "java/util/concurrent/CompletableFuture.ASYNC_POOL",
            "java/util/concurrent/CompletableFuture$Delayer.delayer");

    private static final Set<String> OFTEN_KEYS =
            Set.of(THREAD, "java/util/concurrent/FutureTask", "java/util/concurrent/CompletableFuture");

    /** Methods of {@code Thread} that a simulated one answers itself, and the hook of each. */
    private static final Map<String, String> OF_A_THREAD = Map.of(
            "interrupt",
            "interrupt",
            "isInterrupted",
            "isInterrupted",
            "isAlive",
            "isAlive",
            "getState",
            "getState",
            "threadState",
            "getState",
            "getStackTrace",
            "getStackTrace",
            "getId",
            "getId",
            "threadId",
            "getId");

    private static final Redirects REDIRECTS = new Redirects()
            .add("jdk/internal/misc/Unsafe", "park(ZJ)V", HOOKS, "park(Ljava/lang/Object;ZJ)V")
            .add(
                    "jdk/internal/misc/Unsafe",
                    "unpark(Ljava/lang/Object;)V",
                    HOOKS,
                    "unpark(Ljava/lang/Object;Ljava/lang/Object;)V")
            .ofStatic("jdk/internal/misc/VM", HOOKS, "getNanoTimeAdjustment(J)J");

    private JdkPatch() {}

    /** The arguments are the folder of the host's classes, and the folder to write. */
    public static void main(String[] arguments) throws IOException {
        Path out = Path.of(arguments[1]);
        Path hooks = Files.createDirectories(out.resolve("stormglass/jdk"));
        try (Stream<Path> files = Files.list(Path.of(arguments[0], "stormglass/jdk"))) {
            for (Path file : files.toList()) {
                Files.copy(file, hooks.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
            }
        }
        Path base = Path.of(URI.create("jrt:/java.base"));
        try (Stream<Path> files = Files.walk(base)) {
            for (Path file :
                    files.filter(it -> it.toString().endsWith(".class")).toList()) {
                String path = base.relativize(file).toString();
                String name = path.substring(0, path.length() - ".class".length());
                ClassNode type = isWanted(name) ? Code.read(Files.readAllBytes(file)) : null;
                if (type != null && patch(type)) {
                    Files.createDirectories(out.resolve(path).getParent());
                    Files.write(out.resolve(path), Code.write(type));
                }
            }
        }
    }

    private static boolean isWanted(String name) {
        return SIMULATED.matcher(name).matches()
                || ON_REAL_DATE.matcher(name).matches()
                || name.matches("java/lang/(Enum|Class|Runtime|Thread\\$ThreadNumbering)")
                || REAL_WORLD.keySet().stream().anyMatch(method -> method.startsWith(name + "."));
    }

    private static boolean patch(ClassNode type) {
        boolean hasChanged = false;
        for (MethodNode method : type.methods) {
            if (method.instructions.size() > 0) {
                hasChanged |= patchSingleCalls(type, method);
                hasChanged |= SIMULATED.matcher(type.name).matches() && simulate(type, method);
                hasChanged |= patchEntry(type, method);
            }
        }
        if (OFTEN_KEYS.contains(type.name)) {
            IdentityHashes.addField(type);
            IdentityHashes.addHashCode(type);
        }
        if (type.name.equals(THREAD)) {
            type.visitField(ACC_PRIVATE | ACC_SYNTHETIC, "simulated", "Ljava/lang/Object;", null, null);
        } else if (type.name.equals("java/lang/Class")) {
            MethodNode hashCode = new MethodNode(ACC_PUBLIC, "hashCode", "()I", null, null);
            hashCode.instructions = returnHook(SEEDS, "classHash", type, "I");
            hashCode.maxLocals = 1;
            hasChanged = type.methods.add(hashCode);
        }
        return hasChanged;
    }

    private static boolean simulate(ClassNode type, MethodNode method) {
        if (method.name.equals(Code.INITIALIZER)) {
            // These keep the common pool, which must be the real one.
            boolean isConcurrent = type.name.startsWith("java/util/concurrent/");
            if (isConcurrent) {
                Code.runAsHost(type, method);
            }
            return isConcurrent;
        }
        // The rest of Thread works on the real thread. Its constructors inherit from the simulated one.
        if (type.name.equals(THREAD) && !method.name.equals("<init>") && !method.name.equals("join")) {
            return false;
        }
        return REDIRECTS.apply(method, (owner, name) -> owner.endsWith("Thread")) | Monitors.rewrite(type, method);
    }

    private static boolean patchSingleCalls(ClassNode type, MethodNode method) {
        InsnList code = method.instructions;
        boolean hasChanged = false;
        for (AbstractInsnNode instruction : code.toArray()) {
            if (instruction instanceof FieldInsnNode read
                    && read.getOpcode() == GETSTATIC
                    && OF_THE_WORKER.contains(read.owner + "." + read.name)) {
                code.insert(
                        read,
                        list(
                                new LdcInsnNode(read.name),
                                call(HOOKS, "own", "(Ljava/lang/Object;Ljava/lang/String;)Ljava/lang/Object;"),
                                new TypeInsnNode(
                                        CHECKCAST, Type.getType(read.desc).getInternalName())));
                hasChanged = true;
            } else if (instruction instanceof MethodInsnNode called) {
                InsnList replacement = replacement(type.name, called);
                if (replacement != null) {
                    code.insert(called, replacement);
                    code.remove(called);
                    hasChanged = true;
                }
            }
        }
        return hasChanged;
    }

    private static InsnList replacement(String caller, MethodInsnNode called) {
        if (ON_REAL_DATE.matcher(caller).matches()
                && (called.owner + called.name + called.desc).equals("java/util/Date<init>()V")) {
            return list(
                    call("java/lang/System", "currentTimeMillis", "()J"),
                    new MethodInsnNode(INVOKESPECIAL, called.owner, called.name, "(J)V", false));
        }
        return switch (caller + " " + called.name) {
            // It would give Set.of and Map.of another order in every JVM.
            case "java/util/ImmutableCollections nanoTime" -> list(new LdcInsnNode(1L));
            case "java/util/IdentityHashMap identityHashCode" -> list(call(SEEDS, "lastingIdentityHash", called.desc));
            case "java/util/concurrent/locks/LockSupport threadId" ->
                list(call(HOOKS, "realId", "(Ljava/lang/Thread;)J"));
            default -> null;
        };
    }

    private static boolean patchEntry(ClassNode type, MethodNode method) {
        String name = type.name + "." + method.name;
        String result = Type.getReturnType(method.desc).getDescriptor();
        InsnList entry =
                switch (name) {
                    case "java/lang/Enum.hashCode" -> returnHook(SEEDS, "enumHash", type, "I");
                    case "java/lang/Runtime.exit", "java/lang/Runtime.halt" ->
                        list(new VarInsnNode(ILOAD, 1), call(HOOKS, "exitProcess", "(I)V"));
                    case "java/lang/Thread.start" -> when(ask("start"), list(new InsnNode(RETURN)));
                    case "java/lang/Thread.nextThreadNum", "java/lang/Thread$ThreadNumbering.next" ->
                        when(
                                list(call(HOOKS, "isSimulating", "()Z")),
                                list(call(HOOKS, "nextThreadNumber", "()I"), new InsnNode(IRETURN)));
                    case "java/lang/Runtime.addShutdownHook",
                            "java/lang/Runtime.removeShutdownHook",
                            "java/lang/Thread.setDefaultUncaughtExceptionHandler",
                            "java/lang/Thread.getDefaultUncaughtExceptionHandler" ->
                        when(list(call(HOOKS, "isSimulating", "()Z")), returnFromLifetime(method));
                    default -> new InsnList();
                };
        if (REAL_WORLD.containsKey(name)) {
            entry = list(
                    new LdcInsnNode(REAL_WORLD.get(name)), call(HOOKS, "leaveSimulation", "(Ljava/lang/String;)V"));
        } else if (type.name.equals(THREAD) && OF_A_THREAD.containsKey(method.name) && method.desc.startsWith("()")) {
            entry = when(ask("isSimulated"), returnHook(HOOKS, OF_A_THREAD.get(method.name), type, result));
        }
        boolean hasEntry = entry.size() > 0;
        method.instructions.insert(entry);
        return hasEntry;
    }

    /** Passes the method's argument, if it has one, to its namesake. */
    private static InsnList returnFromLifetime(MethodNode method) {
        InsnList code = new InsnList();
        if (!method.desc.startsWith("()")) {
            code.add(new VarInsnNode(ALOAD, Code.has(method.access, ACC_STATIC) ? 0 : 1));
        }
        code.add(call(LIFETIME, method.name, method.desc));
        code.add(new InsnNode(Type.getReturnType(method.desc).getOpcode(IRETURN)));
        return code;
    }

    private static InsnList ask(String hook) {
        return list(new VarInsnNode(ALOAD, 0), call(HOOKS, hook, "(Ljava/lang/Thread;)Z"));
    }

    private static InsnList when(InsnList condition, InsnList then) {
        LabelNode otherwise = new LabelNode();
        condition.add(new JumpInsnNode(IFEQ, otherwise));
        condition.add(then);
        condition.add(otherwise);
        return condition;
    }

    /** {@code return hooks.name(this)} */
    private static InsnList returnHook(String hooks, String name, ClassNode type, String result) {
        return list(
                new VarInsnNode(ALOAD, 0),
                call(hooks, name, "(L" + type.name + ";)" + result),
                new InsnNode(Type.getType(result).getOpcode(IRETURN)));
    }
}
