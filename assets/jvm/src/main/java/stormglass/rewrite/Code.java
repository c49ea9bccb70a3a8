package stormglass.rewrite;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** Small edits to bytecode. None needs stack map frames to be computed, which would load classes. */
final class Code implements Opcodes {
    static final String HOOKS = "stormglass/jdk/Hooks";
    static final String SEEDS = "stormglass/jdk/Seeds";
    static final String LIFETIME = "stormglass/jdk/Lifetime";
    static final String OBJECT = "java/lang/Object";
    static final String THREAD = "java/lang/Thread";
    static final String INITIALIZER = "<clinit>";
    /** No edit needs more of the operand stack. */
    private static final int SPARE_STACK = 4;

    private Code() {}

    static ClassNode read(byte[] bytes) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, ClassReader.EXPAND_FRAMES);
        return type;
    }

    static byte[] write(ClassNode type) {
        // Older class files cannot name a class as a constant.
        type.version = (type.version & 0xFFFF) < V1_5 ? V1_5 : type.version;
        type.methods.forEach(method -> method.maxStack += SPARE_STACK);
        ClassWriter writer = new ClassWriter(0);
        type.accept(writer);
        return writer.toByteArray();
    }

    static boolean has(int access, int flags) {
        return (access & flags) != 0;
    }

    static InsnList list(AbstractInsnNode... instructions) {
        InsnList list = new InsnList();
        for (AbstractInsnNode instruction : instructions) {
            list.add(instruction);
        }
        return list;
    }

    static MethodInsnNode call(String owner, String name, String descriptor) {
        return new MethodInsnNode(INVOKESTATIC, owner, name, descriptor, false);
    }

    static MethodInsnNode hook(String name) {
        return call(HOOKS, name, "()V");
    }

    /** The first real instruction from {@code node} on, or null. */
    static AbstractInsnNode instructionAt(AbstractInsnNode node) {
        while (node != null && node.getOpcode() < 0) {
            node = node.getNext();
        }
        return node;
    }

    /** Inserts after an instruction, outside the try blocks that end with it. */
    static void insertAfterTry(MethodNode method, AbstractInsnNode last, AbstractInsnNode added) {
        LabelNode end = new LabelNode();
        for (AbstractInsnNode next = last.getNext(); next != null && next.getOpcode() < 0; next = next.getNext()) {
            for (TryCatchBlockNode block : method.tryCatchBlocks) {
                block.end = block.end == next ? end : block.end;
            }
        }
        method.instructions.insert(last, list(end, added));
    }

    /** Makes a method {@code before; try { … } finally { after }}. {@code locals} are what {@code after} reads. */
    static void surround(
            ClassNode type, MethodNode method, InsnList before, Supplier<InsnList> after, Object[] locals) {
        InsnList code = method.instructions;
        LabelNode handler = new LabelNode();
        LabelNode start = new LabelNode();
        code.insert(start);
        List<TryCatchBlockNode> blocks = new ArrayList<>();
        for (AbstractInsnNode instruction : code.toArray()) {
            if (instruction.getOpcode() >= IRETURN && instruction.getOpcode() <= RETURN) {
                LabelNode end = new LabelNode();
                code.insertBefore(instruction, after.get());
                code.insertBefore(instruction, end);
                blocks.add(new TryCatchBlockNode(start, end, handler, null));
                start = new LabelNode();
                code.insert(instruction, start);
            }
        }
        if (instructionAt(start) != null) {
            blocks.add(new TryCatchBlockNode(start, handler, handler, null));
        }
        method.tryCatchBlocks.addAll(blocks);
        code.insert(before);
        code.add(handler);
        if ((type.version & 0xFFFF) >= V1_6) {
            code.add(new FrameNode(F_NEW, locals.length, locals, 1, new Object[] {"java/lang/Throwable"}));
        }
        code.add(after.get());
        code.add(new InsnNode(ATHROW));
    }

    /** Has a method run as the host's own work, with nothing simulated. */
    static void runAsHost(ClassNode type, MethodNode method) {
        surround(type, method, list(hook("enterHost")), () -> list(hook("exitHost")), new Object[0]);
    }
}
