package stormglass.translate;

import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodNode;
import stormglass.translate.ClassIndex.Method;

/** Gives a class the methods that Storm's interfaces have gained or changed since it was compiled. */
final class OverrideLinker implements Opcodes {
    private static final String BODIES = OldNames.BRIDGE + "OldOverrides";

    private final ClassIndex index;
    private final OldNames names;

    OverrideLinker(ClassIndex index, OldNames names) {
        this.index = index;
        this.names = names;
    }

    void link(ClassNode type) {
        if ((type.access & ACC_INTERFACE) != 0
                || index.supertypes(type.name).stream().noneMatch(OldNames::isOfStorm)) {
            return;
        }
        for (MethodNode body : index.outline(BODIES).methods) {
            if ((body.access & ACC_PUBLIC) != 0) {
                forward(type, body);
            }
        }
        boolean isKnown = index.supertypes(type.name).stream().allMatch(it -> index.outline(it) != null);
        if (isKnown && (type.access & ACC_ABSTRACT) == 0) {
            index.methods(type.name)
                    .filter(it -> it.is(ACC_ABSTRACT) && it.owner().name.startsWith(OldNames.STORM))
                    .filter(it -> !declares(type, it.node()) && !inherits(type, it.node()))
                    .forEachOrdered(it -> refuse(type, it));
        }
    }

    /** The first parameter of {@code body} says which classes it is for. */
    private void forward(ClassNode type, MethodNode body) {
        Type[] parameters = Type.getArgumentTypes(body.desc);
        ClassNode self = index.outline(parameters[0].getInternalName());
        boolean isOldForm = self.name.startsWith(BODIES);
        String current = isOldForm ? self.interfaces.get(0) : self.name;
        if (!index.supertypes(type.name).contains(current)
                || isOldForm && !self.methods.stream().allMatch(old -> inherits(type, old))) {
            return;
        }
        Type[] passed = Arrays.copyOfRange(parameters, 1, parameters.length);
        List<MethodNode> wanted = index.methods(current)
                .filter(it -> it.node().name.equals(body.name) && index.fit(it.parameters(), passed))
                .map(Method::node)
                .filter(it -> !declares(type, it) && (isOldForm || !inherits(type, it)))
                .toList();
        for (MethodNode declared : wanted) {
            MethodNode method = add(type, declared);
            int slot = 0;
            for (Type parameter : parameters) {
                method.visitVarInsn(parameter.getOpcode(ILOAD), slot);
                slot += parameter.getSize();
            }
            method.visitMethodInsn(INVOKESTATIC, BODIES, body.name, body.desc, false);
            method.visitInsn(Type.getReturnType(declared.desc).getOpcode(IRETURN));
            if (isOldForm && !type.interfaces.contains(self.name)) {
                type.interfaces.add(self.name);
            }
        }
    }

    private void refuse(ClassNode type, Method lacking) {
        if (!declares(type, lacking.node())) {
            MethodNode method = add(type, lacking.node());
            method.instructions.add(new InsnNode(ACONST_NULL));
            method.instructions.add(new InsnNode(ATHROW));
            Gap.ofInterface(names.original(lacking.owner().name), method.name)
                    .raiseBefore(method, method.instructions.getFirst());
        }
    }

    private static MethodNode add(ClassNode type, MethodNode declared) {
        MethodNode method = new MethodNode(ACC_PUBLIC | ACC_SYNTHETIC, declared.name, declared.desc, null, null);
        method.maxLocals = Type.getArgumentsAndReturnSizes(declared.desc) >> 2;
        method.maxStack = method.maxLocals + 1;
        type.methods.add(method);
        return method;
    }

    private static boolean declares(ClassNode type, MethodNode method) {
        return type.methods.stream().anyMatch(it -> isSame(it, method));
    }

    /** Whether it had a body for the method before it was translated, its own included. */
    private boolean inherits(ClassNode type, MethodNode method) {
        return index.methods(type.name).anyMatch(it -> !it.is(ACC_ABSTRACT) && isSame(it.node(), method));
    }

    private static boolean isSame(MethodNode one, MethodNode other) {
        return one.name.equals(other.name) && one.desc.equals(other.desc);
    }
}
