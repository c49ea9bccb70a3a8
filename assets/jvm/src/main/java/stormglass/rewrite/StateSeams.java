package stormglass.rewrite;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** The places where Storm's checkpointing and Trident call the host. */
final class StateSeams implements Opcodes {
    private static final String STATE = "org/apache/storm/state/";
    private static final String TRIDENT = "org/apache/storm/trident/topology/TridentBoltExecutor";
    private static final String STORES = "stormglass/state/Stores";
    private static final String TASK = "stormglass/host/TridentTask";
    private static final String NEW_STATE =
            "Ljava/lang/String;Ljava/util/Map;Lorg/apache/storm/task/TopologyContext;)L" + STATE + "State;";

    private StateSeams() {}

    /** Returns whether anything may have changed. */
    static boolean rewrite(ClassNode type, MethodNode method) {
        switch (type.name) {
            case STATE + "StateFactory" -> {
                String provider = STATE + "StateProvider";
                String hook = "newState(L" + provider + ";" + NEW_STATE;
                apply(new Redirects().add(provider, "newState(" + NEW_STATE, STORES, hook), method);
            }
            case STATE + "DefaultStateSerializer$1" ->
                apply(
                        new Redirects().withConstructor("com/esotericsoftware/kryo/Kryo", STORES + "$WorkerKryo"),
                        method);
            case TRIDENT + "$TrackedBatch" ->
                apply(new Redirects().withConstructor("java/util/HashMap", TASK + "$Counts"), method);
            case TRIDENT + "$CoordinatedOutputCollector" -> putOffCounting(type, method);
            case TRIDENT -> {
                if (method.name.equals("failBatch") && method.desc.contains("FailedException")) {
                    method.instructions.insert(Code.list(
                            new VarInsnNode(ALOAD, 1),
                            new VarInsnNode(ALOAD, 2),
                            Code.call(TASK, "failsBatch", "(Ljava/lang/Object;Ljava/lang/Exception;)V")));
                }
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private static void apply(Redirects redirects, MethodNode method) {
        redirects.apply(method, (owner, name) -> false);
    }

    /** The loop over an emit's receivers gets its iterator from the host. Older Storms name the fields otherwise. */
    private static void putOffCounting(ClassNode type, MethodNode method) {
        FieldNode batch = type.fields.stream()
                .filter(field -> field.name.equals("currBatch"))
                .findFirst()
                .orElse(null);
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (batch != null && instruction instanceof MethodInsnNode call && call.name.equals("iterator")) {
                method.instructions.insertBefore(
                        call,
                        Code.list(
                                new VarInsnNode(ALOAD, 0),
                                new FieldInsnNode(GETFIELD, type.name, batch.name, batch.desc),
                                new FieldInsnNode(
                                        GETFIELD, TRIDENT + "$TrackedBatch", "taskEmittedTuples", "Ljava/util/Map;")));
                method.instructions.set(
                        call,
                        Code.call(TASK + "$Counts", "putOff", "(Ljava/util/List;Ljava/util/Map;)Ljava/util/Iterator;"));
            }
        }
    }
}
