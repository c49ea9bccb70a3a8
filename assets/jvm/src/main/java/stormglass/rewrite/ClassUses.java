package stormglass.rewrite;

import static stormglass.rewrite.Code.call;
import static stormglass.rewrite.Code.list;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Adds a hook before each use of a class that may not be ready: one whose static initializer another
 * thread is running, or JDBC's {@code DriverManager}, which looks for drivers only once in a JVM.
 */
final class ClassUses implements Opcodes {
    private static final String DRIVER_MANAGER = "java/sql/DriverManager";

    private ClassUses() {}

    static void announce(MethodNode method, Predicate<String> hasInitializer) {
        InsnList code = method.instructions;
        Map<Object, Object> moved = new HashMap<>();
        for (AbstractInsnNode instruction : code.toArray()) {
            String used = initializedBy(instruction);
            if (used != null && hasInitializer.test(used)) {
                // Frames know an unconstructed object by the label right before its `new`.
                LabelNode label = new LabelNode();
                for (var node = instruction.getPrevious();
                        node != null && node.getOpcode() < 0;
                        node = node.getPrevious()) {
                    moved.put(node, label);
                }
                AbstractInsnNode hook = call(Code.HOOKS, "needsClass", "(Ljava/lang/Class;)V");
                code.insertBefore(instruction, list(new LdcInsnNode(Type.getObjectType(used)), hook, label));
            } else if (instruction instanceof MethodInsnNode called) {
                code.insertBefore(called, hookBefore(called.owner, called.name, called.desc));
            } else if (instruction instanceof InvokeDynamicInsnNode lambda
                    && lambda.bsmArgs.length > 1
                    && lambda.bsmArgs[1] instanceof Handle target
                    && target.getOwner().equals(DRIVER_MANAGER)) {
                code.insertBefore(lambda, hookBefore(DRIVER_MANAGER, target.getName(), target.getDesc()));
            }
        }
        for (AbstractInsnNode instruction : code) {
            if (instruction instanceof FrameNode frame && !moved.isEmpty()) {
                frame.local = new ArrayList<>(frame.local);
                frame.stack = new ArrayList<>(frame.stack);
                frame.local.replaceAll(it -> moved.getOrDefault(it, it));
                frame.stack.replaceAll(it -> moved.getOrDefault(it, it));
            }
        }
    }

    private static String initializedBy(AbstractInsnNode instruction) {
        return switch (instruction.getOpcode()) {
            case NEW -> ((TypeInsnNode) instruction).desc;
            case GETSTATIC, PUTSTATIC -> ((FieldInsnNode) instruction).owner;
            case INVOKESTATIC -> ((MethodInsnNode) instruction).owner;
            default -> null;
        };
    }

    private static InsnList hookBefore(String owner, String name, String descriptor) {
        if (owner.equals(DRIVER_MANAGER)) {
            boolean isLookup = name.matches("getConnection|getDrivers?|drivers");
            return list(call("stormglass/load/JdbcDrivers", isLookup ? "load" : "noteUse", "()V"));
        } else if (owner.equals("java/lang/Class")
                && (name + descriptor).equals("forName(Ljava/lang/String;)Ljava/lang/Class;")) {
            return list(
                    new InsnNode(DUP), call("stormglass/load/ContextClasses", "needsClass", "(Ljava/lang/String;)V"));
        }
        return list();
    }
}
