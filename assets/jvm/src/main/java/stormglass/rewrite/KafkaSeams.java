package stormglass.rewrite;

import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Empties Kafka's three clients, in whichever version and package the user has them. Their public methods
 * stay, and pass their names and arguments to a stand-in.
 */
public final class KafkaSeams implements Opcodes {
    private static final boolean IS_SIMULATED = Boolean.getBoolean("stormglass.kafka");
    private static final List<String> CLIENTS = List.of(
            "kafka.clients.consumer.KafkaConsumer",
            "kafka.clients.producer.KafkaProducer",
            "kafka.clients.admin.KafkaAdminClient");
    private static final Type STAND_IN = Type.getObjectType("stormglass/kafka/ClientStandIn");
    private static final Type OBJECT = Type.getType(Object.class);
    private static final String FIELD = "standIn";
    private static final Method FROM_ARGUMENTS = Method.getMethod("void <init>(Object[])");

    private KafkaSeams() {}

    public static byte[] rewrite(String name, byte[] bytes) {
        if (IS_SIMULATED && CLIENTS.stream().anyMatch(name::endsWith)) {
            return replace(Code.read(bytes));
        }
        return name.endsWith("kafka.clients.ClientUtils") ? addProbe(Code.read(bytes)) : bytes;
    }

    /** Every real client passes its {@code bootstrap.servers} through here as it is constructed. */
    private static byte[] addProbe(ClassNode type) {
        for (MethodNode method : type.methods) {
            if (method.name.equals("parseAndValidateAddresses") && method.desc.startsWith("(Ljava/util/List;")) {
                method.instructions.insert(Code.list(
                        new VarInsnNode(ALOAD, 0),
                        Code.call(
                                "stormglass/kafka/RealBroker",
                                IS_SIMULATED ? "refuse" : "require",
                                "(Ljava/util/List;)V")));
            }
        }
        return Code.write(type);
    }

    private static byte[] replace(ClassNode real) {
        Type self = Type.getObjectType(real.name);
        ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.visit(
                V1_8, real.access, real.name, real.signature, real.superName, real.interfaces.toArray(new String[0]));
        type.visitField(ACC_PRIVATE | ACC_FINAL, FIELD, STAND_IN.getDescriptor(), null, null);
        for (FieldNode field : real.fields) {
            if (field.value != null) {
                field.accept(type);
            }
        }

        GeneratorAdapter code = new GeneratorAdapter(ACC_PRIVATE, FROM_ARGUMENTS, null, null, type);
        code.loadThis();
        code.invokeConstructor(Type.getObjectType(real.superName), Method.getMethod("void <init>()"));
        code.loadThis();
        code.push(self);
        code.loadArg(0);
        code.invokeStatic(STAND_IN, Method.getMethod(STAND_IN.getClassName() + " of(Class, Object[])"));
        code.putField(self, FIELD, STAND_IN);
        code.returnValue();
        code.endMethod();

        for (MethodNode method : real.methods) {
            boolean isFactory = Code.has(method.access, ACC_STATIC) && method.name.equals("createInternal");
            if (isFactory || Code.has(method.access, ACC_PUBLIC) && !Code.has(method.access, ACC_STATIC)) {
                forward(type, self, method, isFactory);
            }
        }
        return type.toByteArray();
    }

    private static void forward(ClassWriter type, Type self, MethodNode real, boolean isFactory) {
        Method method = new Method(real.name, real.desc);
        GeneratorAdapter code =
                new GeneratorAdapter(real.access & ~ACC_SYNCHRONIZED, method, real.signature, null, type);
        if (isFactory) {
            code.newInstance(self);
            code.dup();
        } else {
            code.loadThis();
        }
        if (isFactory || real.name.equals("<init>")) {
            code.loadArgArray();
            code.invokeConstructor(self, FROM_ARGUMENTS);
        } else {
            code.getField(self, FIELD, STAND_IN);
            code.push(real.name);
            code.loadArgArray();
            code.invokeVirtual(STAND_IN, new Method("invoke", OBJECT, new Type[] {
                Type.getType(String.class), Type.getType(Object[].class)
            }));
            code.unbox(method.getReturnType());
        }
        code.returnValue();
        code.endMethod();
    }
}
