package stormglass.flink;

import com.esotericsoftware.kryo.Kryo;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.runtime.kryo.KryoSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/** A tuple's value of any class. Objects go through Kryo, with the topology's registrations. */
public final class ValueType extends GenericTypeInfo<Object> {
    private static final long serialVersionUID = 1;

    static final TypeSerializer<Object> SERIALIZER = new Serializer();
    private static final ThreadLocal<KryoSerializer<Object>> KRYO = ThreadLocal.withInitial(ValueType::newKryo);

    ValueType() {
        super(Object.class);
    }

    @Override
    public TypeSerializer<Object> createSerializer(SerializerConfig config) {
        return SERIALIZER;
    }

    @SuppressWarnings("unchecked")
    static KryoSerializer<Object> newKryo() {
        KryoSerializer<Object> serializer = new KryoSerializer<>(Object.class, new SerializerConfigImpl());
        if (Plan.JOB.operators().stream().anyMatch(Plan.Operator::java)) {
            ((Consumer<Kryo>) Subtask.newOfStorm("JavaKryo")).accept(serializer.getKryo());
        }
        return serializer;
    }

    /** For a field's {@code TypeInfo} annotation. */
    public static final class Factory extends TypeInfoFactory<Object> {
        @Override
        public TypeInformation<Object> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return new ValueType();
        }
    }

    /** Flink restores the serializer of a state through this. */
    public static final class Snapshot extends SimpleTypeSerializerSnapshot<Object> {
        public Snapshot() {
            super(() -> SERIALIZER);
        }
    }

    private static final class Serializer extends TypeSerializerSingleton<Object> {
        private static final long serialVersionUID = 1;

        @Override
        public void serialize(Object value, DataOutputView out) throws IOException {
            if (value instanceof String text) {
                out.writeByte('S');
                StringValue.writeString(text, out);
            } else if (value instanceof Integer number) {
                out.writeByte('I');
                out.writeInt(number);
            } else if (value instanceof Long number) {
                out.writeByte('J');
                out.writeLong(number);
            } else if (value == null) {
                out.writeByte('N');
            } else {
                out.writeByte('O');
                KRYO.get().serialize(value, out);
            }
        }

        @Override
        public Object deserialize(DataInputView in) throws IOException {
            return switch (in.readByte()) {
                case 'S' -> StringValue.readString(in);
                case 'I' -> in.readInt();
                case 'J' -> in.readLong();
                case 'N' -> null;
                default -> KRYO.get().deserialize(in);
            };
        }

        @Override
        public Object deserialize(Object reuse, DataInputView in) throws IOException {
            return deserialize(in);
        }

        @Override
        public void copy(DataInputView in, DataOutputView out) throws IOException {
            serialize(deserialize(in), out);
        }

        /** As within a Storm worker, sender and receiver share an object. */
        @Override
        public Object copy(Object value) {
            return value;
        }

        @Override
        public Object copy(Object value, Object reuse) {
            return value;
        }

        @Override
        public boolean isImmutableType() {
            return false;
        }

        @Override
        public Object createInstance() {
            return null;
        }

        @Override
        public int getLength() {
            return -1;
        }

        @Override
        public TypeSerializerSnapshot<Object> snapshotConfiguration() {
            return new Snapshot();
        }
    }
}
