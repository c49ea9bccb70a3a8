package com.example.billing;

import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.topology.TopologyBuilder;

/** Reads orders from one Kafka topic, and writes an invoice for each to another. */
public final class Billing {
    private static final String BROKER = "localhost:9092";

    private Billing() {}

    public static StormTopology topology() {
        var orders = KafkaSpoutConfig.builder(BROKER, "orders")
                .setProp("group.id", "billing")
                .setOffsetCommitPeriodMs(1000)
                .build();
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("read", new KafkaSpout<>(orders));
        builder.setBolt("parse", new ParseBolt()).shuffleGrouping("read");
        builder.setBolt("invoice", new InvoiceBolt(BROKER, "invoices")).shuffleGrouping("parse");
        return builder.createTopology();
    }

    public static Config config() {
        Config config = new Config();
        config.setMaxSpoutPending(1000);
        config.registerSerialization(Order.class);
        return config;
    }

    public static void main(String[] args) throws Exception {
        StormSubmitter.submitTopology("billing", config(), topology());
    }
}
