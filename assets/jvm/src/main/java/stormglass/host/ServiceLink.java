package stormglass.host;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import stormglass.kafka.ConsumerStandIn;
import stormglass.services.Broker;
import stormglass.services.Services;
import stormglass.values.Out;
import stormglass.values.Wire;

/** What passes between the engine and the run's {@link Services}. The other half is services.rs. */
final class ServiceLink {
    /** The same as {@code Supply} in the engine. */
    record Supply(long next, boolean isOpen) {}

    private final Run run;
    private final Services services;

    ServiceLink(Run run) {
        this.run = run;
        services = run.services();
    }

    void takeNotice(ByteBuffer in) {
        Broker broker = services.broker;
        synchronized (services) {
            int kind = in.get();
            switch (kind) {
                case 't' -> broker.restoreTopic(Wire.readText(in), in.getInt());
                case 'w' -> {
                    String topic = Wire.readText(in);
                    for (int left = in.getInt(); left > 0; left--) {
                        broker.addRow(topic, in.getInt(), time(in), bytes(in), bytes(in));
                    }
                    // They change nothing until they are due.
                    return;
                }
                case 'p' -> broker.place(Wire.readText(in), in.getInt(), in.getLong(), message(in));
                case 'c' ->
                    broker.partition(Wire.readText(in), in.getInt())
                            .commits
                            .put(Wire.readText(in), new Broker.Commit(in.getLong(), Wire.readText(in)));
                case 'o' -> broker.setDownUntil(Wire.readText(in), time(in));
                case 'q' -> services.drpc.add(in.getLong(), Wire.readText(in), Wire.readText(in), time(in));
                case 'f', 'a' -> services.drpc.markTaken(in.getLong(), kind == 'a');
                default -> throw new IllegalStateException("unknown notice of a service: " + kind);
            }
            services.changed();
        }
    }

    private static long time(ByteBuffer in) {
        long micros = in.getLong();
        return (micros < 0 ? Long.MAX_VALUE / 4000 : Math.min(micros, Long.MAX_VALUE / 4000)) * 1000;
    }

    private static byte[] bytes(ByteBuffer in) {
        int length = in.getInt();
        byte[] bytes = length < 0 ? null : new byte[length];
        if (bytes != null) {
            in.get(bytes);
        }
        return bytes;
    }

    private Broker.Message message(ByteBuffer in) {
        byte[] key = bytes(in);
        byte[] value = bytes(in);
        long timestamp = in.getLong();
        List<Broker.Header> headers = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            headers.add(new Broker.Header(Wire.readText(in), bytes(in)));
        }
        return new Broker.Message(key, value, timestamp < 0 ? services.dateOf(services.now()) : timestamp, headers);
    }

    /** Begins a reply with what has changed, so that no error later in it can keep that from the engine. */
    void report(Out reply, Map<Integer, Task> tasks) {
        boolean hasChanged = services.flush(reply);
        if (hasChanged) {
            run.noteBatchData();
            tasks.values().forEach(this::reportSupply);
        } else {
            reportSupply(run.asked);
        }
    }

    private void reportSupply(Task task) {
        if (!(task instanceof HostedSpout)) {
            return;
        }
        Supply supply = supplyOf(task);
        Supply told = task.supply;
        // Another task is given a step only to hear of more.
        boolean isMore = supply != null && (told == null || supply.isOpen && !told.isOpen || supply.next < told.next);
        if (supply != null && !supply.equals(told) && (task == run.asked || isMore)) {
            task.supply = supply;
            task.say(out -> out.tag('Y')
                    .wide(supply.next == Services.FOREVER ? -1 : supply.next / 1000)
                    .flag(supply.isOpen));
        }
    }

    /** Null if it has never had a client. One that has closed its clients may do anything. */
    private Supply supplyOf(Task task) {
        long next = Services.FOREVER;
        boolean isOpen = false;
        boolean hasClient = false;
        synchronized (services) {
            for (Services.Client client : services.clients) {
                if (client.task() == task.number) {
                    next = Math.min(next, client.source().nextInput());
                    isOpen |= client.source().isOpen();
                    hasClient = true;
                }
            }
        }
        return hasClient || task.supply != null ? new Supply(next, isOpen || !hasClient) : null;
    }

    /** The event that says which record a spout's emit stands for; null if that cannot be told. */
    Out describeEmit(Task task, Object messageId, List<Object> values) {
        Out event = null;
        synchronized (services) {
            for (Services.Client client : services.clients) {
                if (event == null && client.task() == task.number && client.source() instanceof ConsumerStandIn it) {
                    event = it.describeEmit(messageId, values);
                }
            }
        }
        return event;
    }
}
