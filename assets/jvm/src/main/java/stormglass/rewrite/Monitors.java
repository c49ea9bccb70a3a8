package stormglass.rewrite;

import static stormglass.rewrite.Code.list;

import java.util.ArrayList;
import java.util.Arrays;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Tells the scheduler of each {@code synchronized}. The real monitor is still taken, but only once
 * no suspended thread holds it, so nothing really blocks.
 */
final class Monitors implements Opcodes {
    private Monitors() {}

    /** Returns whether the method has any. */
    static boolean rewrite(ClassNode type, MethodNode method) {
        if (Code.has(method.access, ACC_SYNCHRONIZED) && method.instructions.size() > 0) {
            makeBlock(type, method);
        }
        boolean hasAny = false;
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction.getOpcode() == MONITORENTER) {
                hasAny = true;
                method.instructions.insertBefore(
                        instruction, list(new InsnNode(DUP), Code.call(Code.HOOKS, "enter", "(Ljava/lang/Object;)V")));
            } else if (instruction.getOpcode() == MONITOREXIT) {
                // The JIT refuses a method whose handlers can be reached with and without the monitor.
                Code.insertAfterTry(method, instruction, Code.hook("exit"));
            }
        }
        return hasAny;
    }

    /** A synchronized method would take its monitor before any hook could run. */
    private static void makeBlock(ClassNode type, MethodNode method) {
        method.access &= ~ACC_SYNCHRONIZED;
        int slot = method.maxLocals++;
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof FrameNode frame) {
                frame.local = new ArrayList<>(frame.local);
                int used = frame.local.size();
                for (Object local : frame.local) {
                    used += local == LONG || local == DOUBLE ? 1 : 0;
                }
                frame.local.addAll(Arrays.asList(monitorAfter(slot - used)));
            }
        }
        AbstractInsnNode monitor = Code.has(method.access, ACC_STATIC)
                ? new LdcInsnNode(Type.getObjectType(type.name))
                : new VarInsnNode(ALOAD, 0);
        Code.surround(
                type,
                method,
                list(monitor, new InsnNode(DUP), new VarInsnNode(ASTORE, slot), new InsnNode(MONITORENTER)),
                () -> list(new VarInsnNode(ALOAD, slot), new InsnNode(MONITOREXIT)),
                monitorAfter(slot));
    }

    private static Object[] monitorAfter(int unused) {
        Object[] locals = new Object[unused + 1];
        Arrays.fill(locals, TOP);
        locals[unused] = Code.OBJECT;
        return locals;
    }
}
