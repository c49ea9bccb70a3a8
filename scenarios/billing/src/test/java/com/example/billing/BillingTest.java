package com.example.billing;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import stormglass.junit.Simulation;
import stormglass.junit.StormglassTest;

class BillingTest {
    @StormglassTest
    void parsesAnOrder(Simulation storm) {
        storm.submit(Billing.topology(), Billing.config());
        storm.produce("orders", "order-1", "lamp");
        storm.runToEnd();

        assertEquals(List.of(new Order("order-1", "lamp")), storm.received("invoice", "order", Order.class));
    }

    @StormglassTest(seeds = 10)
    void everyOrderGetsAnInvoice(Simulation storm) {
        storm.submit(Billing.topology(), Billing.config());
        Set<String> unbilled = new TreeSet<>();
        for (int number = 1; number <= 9; number++) {
            unbilled.add("order-" + number);
            storm.produce("orders", "order-" + number, "lamp");
            storm.advance(Duration.ofSeconds(1));
        }
        storm.runToEnd();

        storm.records("invoices").forEach(invoice -> unbilled.remove(invoice.key()));
        assertEquals(Set.of(), unbilled, "orders without an invoice");
    }
}
