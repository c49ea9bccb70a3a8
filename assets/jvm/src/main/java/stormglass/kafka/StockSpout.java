package stormglass.kafka;

/** What the host knows of Storm's own {@code KafkaSpout}, whose classes belong to a worker. */
final class StockSpout {
    private StockSpout() {}

    /** Such an id has the {@code topic}, {@code partition} and {@code offset} of its record. */
    static boolean isMessageId(Object id) {
        return id != null && id.getClass().getName().endsWith(".kafka.spout.KafkaSpoutMessageId");
    }

    /** Its {@code maxUncommittedOffsets}; -1 for any other code. */
    static long limitOf(Object code) {
        for (Class<?> type = code == null ? null : code.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().endsWith(".kafka.spout.KafkaSpout")) {
                return Library.<Integer>call(Library.field(code, type, "kafkaSpoutConfig"), "getMaxUncommittedOffsets");
            }
        }
        return -1;
    }
}
