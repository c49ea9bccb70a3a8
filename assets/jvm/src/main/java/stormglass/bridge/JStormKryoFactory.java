package stormglass.bridge;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.serializers.FieldSerializer;
import java.lang.reflect.Constructor;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.serialization.DefaultKryoFactory;
import org.apache.storm.serialization.SerializableSerializer;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** JStorm's Kryo takes a class that nobody has registered, field by field, even one that is not Serializable. */
public final class JStormKryoFactory extends DefaultKryoFactory {
    static final String REGISTRATION_REQUIRED = "topology.kryo.register.required";

    @Override
    public Kryo getKryo(Map<String, Object> config) {
        Kryo kryo = new Lenient();
        kryo.setRegistrationRequired(Boolean.TRUE.equals(config.get(REGISTRATION_REQUIRED)));
        kryo.setReferences(false);
        kryo.setInstantiatorStrategy(new StdInstantiatorStrategy());
        return kryo;
    }

    @Override
    public void postRegister(Kryo kryo, Map<String, Object> config) {
        ((Lenient) kryo)
                .overrideDefault(Boolean.TRUE.equals(config.get(Config.TOPOLOGY_FALL_BACK_ON_JAVA_SERIALIZATION)));
    }

    @SuppressWarnings("rawtypes")
    private static final class Lenient extends KryoSerializableDefault {
        /** Since Java 17 the fields of the JDK's classes are closed to {@link FieldSerializer}. */
        @Override
        protected Serializer newDefaultSerializer(Class type) {
            return type.getModule().isNamed() ? new SerializableSerializer() : super.newDefaultSerializer(type);
        }

        /** With its constructor, if it has one without parameters. */
        @Override
        public <T> T newInstance(Class<T> type) {
            try {
                Constructor<T> constructor = type.getDeclaredConstructor();
                return constructor.trySetAccessible() ? constructor.newInstance() : super.newInstance(type);
            } catch (NoSuchMethodException none) {
                return super.newInstance(type);
            } catch (ReflectiveOperationException error) {
                throw new IllegalStateException(error);
            }
        }
    }
}
