package stormglass.rewrite;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Has Storm's DRPC clients open no connection, and call the run's server instead. */
final class DrpcSeams implements Opcodes {
    private static final String STORM = "org/apache/storm/";
    private static final String STAND_IN = "stormglass/services/DrpcStandIn";
    private static final Redirects CLIENTS = new Redirects()
            .withConstructor(STORM + "generated/DistributedRPC$Client", STAND_IN + "$Caller")
            .withConstructor(STORM + "generated/DistributedRPCInvocations$Client", STAND_IN + "$Invocations");

    private DrpcSeams() {}

    /** Returns whether anything may have changed. */
    static boolean rewrite(ClassNode type, MethodNode method) {
        switch (type.name) {
            case STORM + "utils/DRPCClient", STORM + "drpc/DRPCInvocationsClient" -> redirect(method);
            case STORM + "utils/ServiceRegistry" -> {
                for (AbstractInsnNode instruction : method.instructions.toArray()) {
                    if (method.name.equals("getService") && instruction.getOpcode() == ARETURN) {
                        String filter = "(Ljava/lang/Object;)Ljava/lang/Object;";
                        method.instructions.insertBefore(instruction, Code.call(STAND_IN, "orStandIn", filter));
                    }
                }
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    /** {@code ThriftClient} connects only in {@code reconnect}. */
    static void addMethods(ClassNode type) {
        if (type.name.equals(STORM + "utils/DRPCClient") || type.name.equals(STORM + "drpc/DRPCInvocationsClient")) {
            MethodNode reconnect = new MethodNode(ACC_PUBLIC, "reconnect", "()V", null, null);
            reconnect.instructions.add(new InsnNode(RETURN));
            reconnect.maxLocals = 1;
            type.methods.add(reconnect);
        }
    }

    private static void redirect(MethodNode method) {
        CLIENTS.apply(method, (owner, name) -> false);
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof MethodInsnNode call && call.name.equals("readStormConfig")) {
                method.instructions.insert(
                        call, Code.call(STAND_IN, "withServers", "(Ljava/util/Map;)Ljava/util/Map;"));
            } else if (instruction instanceof FieldInsnNode kind && kind.owner.endsWith("/ThriftConnectionType")) {
                // This kind takes the port 0 of a LocalDRPC.
                kind.name = "LOCAL_FAKE";
            }
        }
    }
}
