package stormglass.flink;

import com.esotericsoftware.kryo.Kryo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.storm.Config;
import org.apache.storm.serialization.IKryoDecorator;
import org.apache.storm.serialization.SerializationFactory;

/** Tells a Kryo of the topology's serializers and decorators. */
final class JavaKryo implements Consumer<Kryo> {
    @Override
    public void accept(Kryo kryo) {
        Map<String, Object> config;
        try {
            config = JavaContext.config(Plan.JOB.config());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        boolean skipsMissing = Boolean.TRUE.equals(config.get(Config.TOPOLOGY_SKIP_MISSING_KRYO_REGISTRATIONS));
        SerializationFactory.register(kryo, config.get(Config.TOPOLOGY_KRYO_REGISTER), config, skipsMissing);
        for (Object name : config.get(Config.TOPOLOGY_KRYO_DECORATORS) instanceof List<?> names ? names : List.of()) {
            try {
                Object decorator =
                        Class.forName((String) name).getDeclaredConstructor().newInstance();
                ((IKryoDecorator) decorator).decorate(kryo);
            } catch (ReflectiveOperationException error) {
                if (!(skipsMissing && error instanceof ClassNotFoundException)) {
                    throw new IllegalStateException("cannot construct the Kryo decorator " + name, error);
                }
            }
        }
    }
}
