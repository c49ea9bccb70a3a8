package stormglass.rewrite;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Rewrites Storm's own classes, which all workers and runs share. They follow the run's clock, and
 * find the user's classes through the calling worker.
 */
public final class StormRewriter implements Opcodes {
    private static final String CONTEXT = "stormglass/load/ContextClasses";
    private static final Redirects REDIRECTS = new Redirects()
            .withRandomSources()
            .ofStatic("java/lang/Class", CONTEXT, "forName(Ljava/lang/String;)Ljava/lang/Class;")
            .withConstructor("java/io/ObjectInputStream", CONTEXT + "$Input");

    private StormRewriter() {}

    public static byte[] rewrite(byte[] bytes) {
        ClassNode type = Code.read(bytes);
        boolean hasChanged = false;
        for (MethodNode method : type.methods) {
            hasChanged |= REDIRECTS.apply(
                    method, (owner, name) -> owner.equals(type.name) && Code.THREAD.equals(type.superName));
            hasChanged |= Monitors.rewrite(type, method);
            hasChanged |= StateSeams.rewrite(type, method);
            hasChanged |= DrpcSeams.rewrite(type, method);
            // Only the first run initializes a class, so doing that must leave no mark on the run.
            boolean isSubmitter =
                    type.name.equals("org/apache/storm/StormSubmitter") && method.name.startsWith("submit");
            if (method.name.equals(Code.INITIALIZER) || isSubmitter) {
                Code.runAsHost(type, method);
                hasChanged = true;
            } else if (type.name.equals("org/apache/storm/serialization/SerializationFactory")) {
                loadRegistersAnew(method);
            }
        }
        DrpcSeams.addMethods(type);
        return hasChanged ? Code.write(SerialVersions.keep(bytes, type)) : bytes;
    }

    /** Storm keeps the {@code SerializationRegister} services in a static field, but each worker has its own. */
    private static void loadRegistersAnew(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof FieldInsnNode read && read.desc.equals("Ljava/util/ServiceLoader;")) {
                Type service = Type.getObjectType("org/apache/storm/serialization/SerializationRegister");
                method.instructions.insertBefore(read, new LdcInsnNode(service));
                method.instructions.set(
                        read, Code.call("java/util/ServiceLoader", "load", "(Ljava/lang/Class;)" + read.desc));
            }
        }
    }
}
