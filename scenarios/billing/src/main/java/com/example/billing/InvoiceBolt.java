package com.example.billing;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.storm.Config;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.TupleUtils;

/** Collects orders, and writes their invoices every five seconds. */
public class InvoiceBolt extends BaseRichBolt {
    private final String broker;
    private final String topic;
    private final List<Order> unwritten = new ArrayList<>();
    private transient OutputCollector collector;
    private transient Producer<String, String> producer;

    public InvoiceBolt(String broker, String topic) {
        this.broker = broker;
        this.topic = topic;
    }

    @Override
    public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector collector) {
        this.collector = collector;
        Map<String, Object> settings = Map.of("bootstrap.servers", broker);
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    @Override
    public void execute(Tuple input) {
        if (TupleUtils.isTick(input)) {
            unwritten.forEach(this::write);
            unwritten.clear();
        } else {
            unwritten.add((Order) input.getValueByField("order"));
            collector.ack(input);
        }
    }

    private void write(Order order) {
        try {
            var invoice = new ProducerRecord<>(topic, order.id(), "invoice for " + order.item());
            producer.send(invoice).get();
        } catch (InterruptedException | ExecutionException failure) {
            throw new IllegalStateException("cannot write the invoice of " + order, failure);
        }
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return Map.of(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 5);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {}
}
