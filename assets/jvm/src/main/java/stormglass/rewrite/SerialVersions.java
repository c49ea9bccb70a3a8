package stormglass.rewrite;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.SerialVersionUIDAdder;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

/**
 * A class without a {@code serialVersionUID} gets one from its shape, which rewriting changes. Objects
 * that are serialized here must still open on a real cluster.
 */
final class SerialVersions implements Opcodes {
    private static final String FIELD = "serialVersionUID";

    private SerialVersions() {}

    /** Gives the rewritten class the version of the original. */
    static ClassNode keep(byte[] original, ClassNode rewritten) {
        boolean needsNone = Code.has(rewritten.access, ACC_INTERFACE | ACC_ENUM)
                || "java/lang/Record".equals(rewritten.superName)
                || Code.OBJECT.equals(rewritten.superName)
                        && rewritten.interfaces.stream().allMatch(it -> it.startsWith(Code.SEEDS))
                || rewritten.fields.stream().anyMatch(field -> field.name.equals(FIELD));
        if (!needsNone) {
            ClassNode withVersion = new ClassNode();
            new ClassReader(original).accept(new SerialVersionUIDAdder(withVersion), ClassReader.SKIP_CODE);
            for (FieldNode field : withVersion.fields) {
                if (field.name.equals(FIELD)) {
                    field.access |= ACC_PRIVATE | ACC_SYNTHETIC;
                    rewritten.fields.add(field);
                }
            }
        }
        return rewritten;
    }
}
