package stormglass.translate;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import stormglass.translate.ClassIndex.Method;

/** Points each use of something that Storm 2 lacks at what replaces it, or else has it say that nothing does. */
final class CallLinker implements Opcodes {
    private static final String UTILS = OldNames.STORM + "utils/Utils";
    private static final String JSTORMS_UTILS = "backtype/storm/utils/Utils";

    /** Their static methods replace those of the same name. An instance comes as the first argument. */
    private static final List<String> REPLACEMENTS = List.of(
            OldNames.BRIDGE + "OldMethods",
            OldNames.BRIDGE + "JStormMethods",
            OldNames.BRIDGE + "CallbackEmits",
            OldNames.STORM + "utils/ObjectReader");
    /** The same for {@code super.method()}, where a virtual call would come back to its caller. */
    private static final List<String> SUPER_REPLACEMENTS = List.of(OldNames.BRIDGE + "OldMethods$Super");
    /** These would link, but not do what they did. */
    private static final Set<String> CHANGED = Set.of(
            UTILS + ".serialize",
            UTILS + ".deserialize",
            UTILS + ".readDefaultConfig",
            UTILS + ".readStormConfig",
            "com/alibaba/jstorm/utils/JStormUtils.reportError");

    private final ClassIndex index;
    private final OldNames names;

    CallLinker(ClassIndex index, OldNames names) {
        this.index = index;
        this.names = names;
    }

    void link(ClassNode type) {
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                Gap gap = null;
                if (instruction instanceof MethodInsnNode call) {
                    gap = gapIn(call.owner).orElseGet(() -> link(method, call));
                } else if (instruction instanceof FieldInsnNode access) {
                    gap = gapIn(access.owner).orElseGet(() -> gapIn(access));
                } else if (instruction instanceof TypeInsnNode use
                        && List.of(NEW, CHECKCAST).contains(use.getOpcode())) {
                    gap = gapIn(use.desc).orElse(null);
                } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
                    Arrays.setAll(lambda.bsmArgs, at -> linkReference(lambda.bsmArgs[at]));
                }
                if (gap != null) {
                    gap.raiseBefore(method, instruction);
                }
            }
            Gap.onEntry(type.name, method.name)
                    .filter(gap -> method.instructions.size() > 0)
                    .ifPresent(gap -> gap.raiseBefore(method, method.instructions.getFirst()));
        }
    }

    private Optional<Gap> gapIn(String type) {
        if (!OldNames.isOfStorm(type) || ClassIndex.isCurrent(type)) {
            return Optional.empty();
        }
        return Gap.ofFeature(type).or(() -> Optional.of(Gap.ofClass(type)).filter(gap -> index.outline(type) == null));
    }

    private Gap gapIn(FieldInsnNode access) {
        boolean isSound = !mayHaveChanged(access.owner)
                || index.hierarchy(access.owner)
                        .anyMatch(type -> type.fields.stream()
                                .anyMatch(field -> field.name.equals(access.name)
                                        && field.desc.equals(access.desc)
                                        && ClassIndex.isVisible(type, field.access)));
        return isSound ? null : Gap.ofMember(names.original(access.owner) + "." + access.name);
    }

    /** Whether it inherits from Storm or Kryo, and from nothing that the jars lack. */
    private boolean mayHaveChanged(String type) {
        return !type.startsWith("java/")
                && !type.startsWith("[")
                && index.supertypes(type).stream().allMatch(it -> index.outline(it) != null)
                && index.supertypes(type).stream()
                        .anyMatch(it -> OldNames.isOfStorm(it) || it.startsWith("com/esotericsoftware/"));
    }

    /** Null if the call links, now or as it was. */
    private Gap link(MethodNode method, MethodInsnNode call) {
        Type wanted = Type.getReturnType(call.desc);
        if (!redirect(call)) {
            String owner = names.original(call.owner);
            return Gap.ofMember(call.name.equals("<init>") ? "new " + owner : owner + "." + call.name, call.desc);
        }
        Type given = Type.getReturnType(call.desc);
        if (!given.equals(wanted)) {
            method.maxStack++;
            method.instructions.insert(
                    call,
                    wanted.equals(Type.VOID_TYPE)
                            ? new InsnNode(POP)
                            : new TypeInsnNode(CHECKCAST, wanted.getInternalName()));
        }
        return null;
    }

    /** For the likes of {@code Tuple::getSourceGlobalStreamid}. */
    private Object linkReference(Object argument) {
        List<Integer> tags = List.of(H_INVOKESTATIC, H_INVOKEVIRTUAL, H_INVOKEINTERFACE);
        List<Integer> opcodes = List.of(INVOKESTATIC, INVOKEVIRTUAL, INVOKEINTERFACE);
        if (!(argument instanceof Handle target) || !tags.contains(target.getTag())) {
            return argument;
        }
        int opcode = opcodes.get(tags.indexOf(target.getTag()));
        var call =
                new MethodInsnNode(opcode, target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
        redirect(call);
        return new Handle(tags.get(opcodes.indexOf(call.getOpcode())), call.owner, call.name, call.desc, call.itf);
    }

    /** Returns whether the call links. */
    private boolean redirect(MethodInsnNode call) {
        if (!mayHaveChanged(call.owner)) {
            return true;
        }
        if (call.getOpcode() == INVOKEVIRTUAL && (index.outline(call.owner).access & ACC_INTERFACE) != 0) {
            call.setOpcode(INVOKEINTERFACE);
            call.itf = true;
        }
        boolean exists =
                candidates(call.owner, call).anyMatch(it -> it.node().desc.equals(call.desc));
        if (exists && !CHANGED.contains(call.owner + "." + call.name)) {
            return true;
        }
        return toReplacement(call) || exists || toWiderMethod(call) || toJStormsUtils(call);
    }

    /** The methods of that name whose result can be dropped or cast to what the call expects. */
    private Stream<Method> candidates(String owner, MethodInsnNode call) {
        Type wanted = Type.getReturnType(call.desc);
        return index.methods(owner)
                .filter(it -> it.node().name.equals(call.name))
                .filter(it -> {
                    Type given = Type.getReturnType(it.node().desc);
                    return given.equals(wanted)
                            || given.getSort() == Type.OBJECT
                                    && List.of(Type.VOID, Type.OBJECT).contains(wanted.getSort());
                });
    }

    private boolean toReplacement(MethodInsnNode call) {
        int instances = call.getOpcode() == INVOKESTATIC ? 0 : 1;
        Type[] arguments = Stream.concat(
                        Stream.of(Type.getObjectType(call.owner)).limit(instances),
                        Stream.of(Type.getArgumentTypes(call.desc)))
                .toArray(Type[]::new);
        Optional<Method> found = (call.getOpcode() == INVOKESPECIAL ? SUPER_REPLACEMENTS : REPLACEMENTS)
                .stream()
                        .flatMap(owner -> candidates(owner, call))
                        .filter(it -> it.is(ACC_STATIC) && index.fit(arguments, it.parameters()))
                        .findFirst();
        found.ifPresent(replacement -> {
            call.setOpcode(INVOKESTATIC);
            call.itf = false;
            call.owner = replacement.owner().name;
            call.desc = replacement.node().desc;
        });
        return found.isPresent();
    }

    /** One that now returns something else, or takes more kinds of argument. */
    private boolean toWiderMethod(MethodInsnNode call) {
        Optional<Method> found = candidates(call.owner, call)
                .filter(it -> it.is(ACC_STATIC) == (call.getOpcode() == INVOKESTATIC))
                .filter(it -> !call.desc.contains(OldNames.BRIDGE))
                .filter(it -> index.fit(Type.getArgumentTypes(call.desc), it.parameters()))
                .findFirst();
        found.ifPresent(wider -> call.desc = wider.node().desc);
        return found.isPresent();
    }

    /** JStorm has added dozens of helpers to it, and its own jar is always at hand. Those that dial out stay gaps. */
    private boolean toJStormsUtils(MethodInsnNode call) {
        boolean isThere = names.isJStorm
                && call.owner.equals(UTILS)
                && !call.name.matches("newCurator.*|download.*")
                && candidates(JSTORMS_UTILS, call).anyMatch(it -> it.node().desc.equals(call.desc));
        call.owner = isThere ? JSTORMS_UTILS : call.owner;
        return isThere;
    }
}
