package stormglass.rewrite;

import static stormglass.rewrite.Code.HOOKS;
import static stormglass.rewrite.Code.OBJECT;
import static stormglass.rewrite.Code.SEEDS;
import static stormglass.rewrite.Code.THREAD;

import java.lang.invoke.LambdaMetafactory;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** A table of calls and constructors, each with the hook that takes its place. */
final class Redirects implements Opcodes {
    private static final Set<String> SEEDED_BY_CONSTRUCTOR = Set.of("java/util/Random", "java/util/SplittableRandom");

    private final Map<String, Handle> calls = new HashMap<>();
    private final Set<String> names = new HashSet<>();
    private final Map<String, String> constructors = new HashMap<>();
    private boolean seedsConstructors;

    /** Clocks, waiting and threads, which all code has rewritten. */
    Redirects() {
        ofStatic("java/lang/System", HOOKS, "nanoTime()J", "currentTimeMillis()J");
        ofStatic(THREAD, HOOKS, "sleep(J)V", "sleep(JI)V", "sleep(Ljava/time/Duration;)V");
        ofStatic(THREAD, HOOKS, "currentThread()Ljava/lang/Thread;");
        add(THREAD, "yield()V", HOOKS, "yieldNow()V");
        add(THREAD, "isAlive()Z", HOOKS, "isAlive(Ljava/lang/Thread;)Z");
        for (String time : new String[] {"", "J", "JI"}) {
            add(OBJECT, "wait(" + time + ")V", HOOKS, "await(Ljava/lang/Object;" + time + ")V");
        }
        add(OBJECT, "notify()V", HOOKS, "signal(Ljava/lang/Object;)V");
        add(OBJECT, "notifyAll()V", HOOKS, "signalAll(Ljava/lang/Object;)V");
    }

    /** The JDK keeps its own, since it draws from them when it first needs something, in one run only. */
    Redirects withRandomSources() {
        seedsConstructors = true;
        ofStatic("java/lang/Math", SEEDS, "random()D");
        ofStatic("java/lang/StrictMath", SEEDS, "random()D");
        ofStatic("java/util/Collections", SEEDS, "shuffle(Ljava/util/List;)V");
        ofStatic("java/util/UUID", SEEDS, "randomUUID()Ljava/util/UUID;");
        String secure = "java/security/SecureRandom";
        ofStatic(
                secure,
                SEEDS,
                "getInstanceStrong()L" + secure + ";",
                "getInstance(Ljava/lang/String;)L" + secure + ";");
        String generator = "java/util/random/RandomGenerator";
        ofStatic(generator, SEEDS, "getDefault()L" + generator + ";", "of(Ljava/lang/String;)L" + generator + ";");
        add("java/lang/Runtime", "availableProcessors()I", HOOKS, "availableProcessors(Ljava/lang/Runtime;)I");
        add(THREAD, "onSpinWait()V", HOOKS, "onSpinWait()V");
        return withConstructor(secure, SEEDS + "$SeededSecureRandom");
    }

    Redirects withConstructor(String type, String subclass) {
        constructors.put(type, subclass);
        return this;
    }

    /** Static methods whose hooks have the same names and descriptors. */
    Redirects ofStatic(String owner, String hooks, String... methods) {
        for (String method : methods) {
            add(owner, method, hooks, method);
        }
        return this;
    }

    Redirects add(String owner, String method, String hooks, String hook) {
        int split = hook.indexOf('(');
        names.add(method.substring(0, method.indexOf('(')));
        calls.put(
                owner + "." + method,
                new Handle(H_INVOKESTATIC, hooks, hook.substring(0, split), hook.substring(split), false));
        return this;
    }

    /**
     * Returns whether anything changed. {@code inheritsFromThread} says whether a class's method, given
     * with its descriptor, is {@code Thread}'s.
     */
    boolean apply(MethodNode method, BiPredicate<String, String> inheritsFromThread) {
        boolean hasChanged = false;
        // A constructor is also called without `new`, by its subclasses.
        Map<String, Integer> unconstructed = new HashMap<>();
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof TypeInsnNode made
                    && made.getOpcode() == NEW
                    && constructors.containsKey(made.desc)) {
                unconstructed.merge(made.desc, 1, Integer::sum);
                made.desc = constructors.get(made.desc);
                hasChanged = true;
            } else if (instruction instanceof MethodInsnNode call && call.name.equals("<init>")) {
                if (unconstructed.getOrDefault(call.owner, 0) > 0) {
                    unconstructed.merge(call.owner, -1, Integer::sum);
                    call.owner = constructors.get(call.owner);
                } else if (seedsConstructors && call.desc.equals("()V") && SEEDED_BY_CONSTRUCTOR.contains(call.owner)) {
                    method.instructions.insertBefore(call, Code.call(SEEDS, "seed", "()J"));
                    call.desc = "(J)V";
                    hasChanged = true;
                }
            } else if (instruction instanceof MethodInsnNode call) {
                Handle hook = find(call.owner, call.name, call.desc, inheritsFromThread);
                if (hook != null) {
                    method.instructions.set(call, Code.call(hook.getOwner(), hook.getName(), hook.getDesc()));
                    hasChanged = true;
                }
            } else if (instruction instanceof InvokeDynamicInsnNode lambda && mayRedirect(lambda, method)) {
                hasChanged |= redirectReference(lambda, inheritsFromThread);
            }
        }
        return hasChanged;
    }

    /** A serialized method reference names its method, and may be on its way to a real cluster. */
    private static boolean mayRedirect(InvokeDynamicInsnNode lambda, MethodNode method) {
        boolean isSerializable = lambda.bsm.getName().equals("altMetafactory")
                && Code.has((Integer) lambda.bsmArgs[3], LambdaMetafactory.FLAG_SERIALIZABLE);
        return lambda.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")
                && (!isSerializable || method.name.equals("$deserializeLambda$"));
    }

    private boolean redirectReference(InvokeDynamicInsnNode lambda, BiPredicate<String, String> inheritsFromThread) {
        Handle target = (Handle) lambda.bsmArgs[1];
        Handle hook = find(target.getOwner(), target.getName(), target.getDesc(), inheritsFromThread);
        if (target.getTag() == H_NEWINVOKESPECIAL) {
            hook = constructorFor(target.getOwner(), target.getDesc());
        }
        // A bound receiver must have exactly the type of the hook's parameter.
        if (hook == null || !lambda.desc.startsWith("()")) {
            return false;
        }
        lambda.bsmArgs[1] = hook;
        return true;
    }

    /** What takes the place of a reference such as {@code Random::new}, or null. */
    private Handle constructorFor(String type, String descriptor) {
        if (constructors.containsKey(type)) {
            return new Handle(H_NEWINVOKESPECIAL, constructors.get(type), "<init>", descriptor, false);
        }
        String factory = "new" + type.substring(type.lastIndexOf('/') + 1);
        boolean needsSeed = seedsConstructors && descriptor.equals("()V") && SEEDED_BY_CONSTRUCTOR.contains(type);
        return needsSeed ? new Handle(H_INVOKESTATIC, SEEDS, factory, "()L" + type + ";", false) : null;
    }

    private Handle find(String owner, String name, String descriptor, BiPredicate<String, String> inheritsFromThread) {
        if (!names.contains(name)) {
            return null;
        }
        String method = name + descriptor;
        Handle hook = calls.getOrDefault(owner + "." + method, calls.get(OBJECT + "." + method));
        Handle ofThread = calls.get(THREAD + "." + method);
        return hook == null && ofThread != null && inheritsFromThread.test(owner, method) ? ofThread : hook;
    }
}
