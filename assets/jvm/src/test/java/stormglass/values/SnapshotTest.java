package stormglass.values;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.storm.tuple.Values;
import org.junit.jupiter.api.Test;

class SnapshotTest {
    @Test
    void aChangeWithinAValueCountsOnlyInADeepComparison() {
        List<Integer> inner = new ArrayList<>(List.of(1));
        List<Object> values = new Values("same", inner);
        Snapshot snapshot = new Snapshot(values);
        assertNull(snapshot.compare(values, true));
        inner.add(2);
        assertEquals(new Snapshot.Change(1, "[1]", "[1,2]"), snapshot.compare(values, true));
        assertNull(snapshot.compare(values, false));
    }

    @Test
    void valuesThatAreReplacedAddedOrRemovedAreChanges() {
        Snapshot snapshot = new Snapshot(new Values("a"));
        assertEquals(new Snapshot.Change(0, "\"a\"", "\"b\""), snapshot.compare(new Values("b"), false));
        assertEquals(new Snapshot.Change(1, "nothing", "2"), snapshot.compare(new Values("a", 2), false));
        assertEquals(new Snapshot.Change(0, "\"a\"", "nothing"), snapshot.compare(new Values(), false));
    }

    @Test
    void anAtomicIsMeantToChange() {
        AtomicInteger shared = new AtomicInteger();
        Snapshot snapshot = new Snapshot(new Values(shared));
        shared.set(1);
        assertNull(snapshot.compare(new Values(shared), true));
    }
}
