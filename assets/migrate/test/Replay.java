package stormglass.flink;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.PropertyAccessor;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.BeanDescription;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.DeserializationConfig;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.DeserializationContext;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.deser.ValueInstantiator;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.module.SimpleModule;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.module.SimpleValueInstantiators;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.jackson.JacksonMapperFactory;
import org.objenesis.ObjenesisHelper;

/** Emits the recorded rows of one stream at their times, and then stays open for timers to fire. */
record Replay<T>(Class<T> type) implements TaskSource<T> {
    private static final ObjectMapper BY_FIELDS = byFields();

    @Override
    public SourceReader<T, Position> createReader(SourceReaderContext context) {
        RecordClass records = RecordClass.of(type);
        int task = Plan.JOB.operator(records.label.component()).firstTask() + context.getIndexOfSubtask();
        Queue<JsonNode> rows = new ArrayDeque<>();
        for (JsonNode row :
                Recording.STORM.get("spouts").path(records.label.component()).path(records.label.id())) {
            if (row.get("task").intValue() == task) {
                rows.add(row);
            }
        }
        return new SourceReader<>() {
            private long startMillis;

            @Override
            public void start() {
                startMillis = System.currentTimeMillis();
            }

            @Override
            public InputStatus pollNext(ReaderOutput<T> output) throws IOException {
                long elapsed = System.currentTimeMillis() - startMillis;
                if (rows.isEmpty()
                        && elapsed >= Recording.STORM.get("endMillis").longValue()) {
                    return InputStatus.END_OF_INPUT;
                } else if (rows.isEmpty()
                        || elapsed < rows.peek().path("millis").asLong(0)) {
                    return InputStatus.NOTHING_AVAILABLE;
                }
                JsonNode row = rows.remove();
                Object[] values =
                        Values.decodeList(row.get("values"), Replay::rebuild).toArray();
                int target = row.path("target").asInt(Envelope.ANY_TASK);
                output.collect(type.cast(records.toRecord(new Envelope(records.stream, task, target, true, values))));
                return InputStatus.MORE_AVAILABLE;
            }

            @Override
            public CompletableFuture<Void> isAvailable() {
                return TaskSource.idle();
            }

            @Override
            public List<Position> snapshotState(long checkpoint) {
                return List.of();
            }

            @Override
            public void addSplits(List<Position> splits) {}

            @Override
            public void notifyNoMoreSplits() {}

            @Override
            public void close() {}
        };
    }

    /** From its Java serialization or, if it has none, from its fields. */
    private static Object rebuild(JsonNode object) throws IOException {
        ClassLoader loader = Replay.class.getClassLoader();
        byte[] serialized = object.get(3).textValue().getBytes(StandardCharsets.ISO_8859_1);
        try {
            return serialized.length > 0
                    ? InstantiationUtil.deserializeObject(serialized, loader)
                    : BY_FIELDS.readValue(
                            object.get(1).textValue(),
                            Class.forName(object.get(0).textValue()));
        } catch (ClassNotFoundException | IOException error) {
            throw new IOException("cannot rebuild a recorded " + object.get(0) + ": make it Serializable", error);
        }
    }

    private static ObjectMapper byFields() {
        SimpleModule withoutConstructors = new SimpleModule();
        withoutConstructors.setValueInstantiators(new SimpleValueInstantiators() {
            private static final long serialVersionUID = 1;

            @Override
            public ValueInstantiator findValueInstantiator(
                    DeserializationConfig config, BeanDescription bean, ValueInstantiator usual) {
                Class<?> type = bean.getBeanClass();
                return type.getClassLoader() == null || type.isRecord() || type.isEnum() ? usual : new Blank(type);
            }
        });
        return JacksonMapperFactory.createObjectMapper()
                .setVisibility(PropertyAccessor.SETTER, Visibility.NONE)
                .setVisibility(PropertyAccessor.FIELD, Visibility.ANY)
                .registerModule(withoutConstructors);
    }

    private static final class Blank extends ValueInstantiator.Base {
        private static final long serialVersionUID = 1;

        Blank(Class<?> type) {
            super(type);
        }

        @Override
        public boolean canCreateUsingDefault() {
            return true;
        }

        @Override
        public Object createUsingDefault(DeserializationContext context) {
            return ObjenesisHelper.newInstance(getValueClass());
        }
    }
}
