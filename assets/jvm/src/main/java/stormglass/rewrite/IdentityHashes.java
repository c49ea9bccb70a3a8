package stormglass.rewrite;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/** Gives a class an identity hash that comes from the seed, so that hash tables keep their order. */
final class IdentityHashes implements Opcodes {
    private static final String NAME = "identityHash$";

    private IdentityHashes() {}

    /** Adds a field, and a method that fills it on first use. Serializers skip such fields. */
    static void addField(ClassNode type) {
        type.visitField(ACC_PRIVATE | ACC_TRANSIENT | ACC_SYNTHETIC, NAME, "I", null, null);
        MethodVisitor code = type.visitMethod(ACC_PUBLIC | ACC_SYNTHETIC, NAME, "()I", null, null);
        Label known = new Label();
        code.visitVarInsn(ALOAD, 0);
        code.visitFieldInsn(GETFIELD, type.name, NAME, "I");
        code.visitJumpInsn(IFNE, known);
        code.visitVarInsn(ALOAD, 0);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESTATIC, Code.SEEDS, "newIdentityHash", "(Ljava/lang/Object;)I", false);
        code.visitFieldInsn(PUTFIELD, type.name, NAME, "I");
        code.visitLabel(known);
        if ((type.version & 0xFFFF) >= V1_6) {
            code.visitFrame(F_NEW, 1, new Object[] {type.name}, 0, new Object[0]);
        }
        code.visitVarInsn(ALOAD, 0);
        code.visitFieldInsn(GETFIELD, type.name, NAME, "I");
        code.visitInsn(IRETURN);
        code.visitMaxs(2, 1);
    }

    /** Has {@code hashCode} give that field. */
    static void addHashCode(ClassNode type) {
        MethodVisitor code = type.visitMethod(ACC_PUBLIC | ACC_SYNTHETIC, "hashCode", "()I", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKEVIRTUAL, type.name, NAME, "()I", false);
        code.visitInsn(IRETURN);
        code.visitMaxs(1, 1);
    }
}
