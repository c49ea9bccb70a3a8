package stormglass.flink;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** A scenario's sample rows, from a resource, over and over. */
public final class Rows<T> implements GeneratorFunction<Long, T> {
    private static final long serialVersionUID = 1;

    private final String resource;
    private final Class<T> type;
    private transient RecordClass records;
    private transient List<Envelope> rows;

    public Rows(String resource, Class<T> type) {
        this.resource = resource;
        this.type = type;
    }

    @Override
    public void open(SourceReaderContext context) throws IOException {
        records = RecordClass.of(type);
        rows = new ArrayList<>();
        try (InputStream json = Resources.open(resource)) {
            for (JsonNode row : Values.JSON.readTree(json)) {
                Object[] values = Values.decodeList(row).toArray();
                rows.add(new Envelope(records.stream, 0, Envelope.ANY_TASK, false, values));
            }
        }
    }

    @Override
    public T map(Long number) {
        return type.cast(records.toRecord(rows.get((int) (number % rows.size()))));
    }
}
