package stormglass.host;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** The emits that are on their way from one Java task to another, by the ids that the engine gave their copies. */
final class Deliveries {
    private record Delivery(long tuple, Sent sent) {}

    /** By receiver, and then by sender: between two tasks, tuples keep their order. */
    private final List<List<ArrayDeque<Delivery>>> queues = new ArrayList<>();

    private final java.util.BitSet isHosted = new java.util.BitSet();

    /** A task starts, or starts again. */
    synchronized void open(int receiver) {
        if (receiver >= 0 && isHosted.get(receiver) && receiver < queues.size()) {
            queues.get(receiver).clear();
        }
        isHosted.set(Math.max(0, receiver));
    }

    synchronized void add(int receiver, long tuple, Sent sent) {
        // At the start, a receiver may have yet to be opened.
        if (isHosted.get(receiver) || sent.sender.run.engineTime == 0) {
            queue(receiver, sent.sender.id).add(new Delivery(tuple, sent));
        }
    }

    /** Null if no Java task sent it. Earlier tuples of the same sender were lost, and are forgotten. */
    synchronized Sent take(int receiver, int sender, long tuple) {
        ArrayDeque<Delivery> queue = queue(receiver, sender);
        while (!queue.isEmpty() && queue.peek().tuple <= tuple) {
            Delivery first = queue.poll();
            if (first.tuple == tuple) {
                return first.sent;
            }
        }
        return null;
    }

    private ArrayDeque<Delivery> queue(int receiver, int sender) {
        while (queues.size() <= receiver) {
            queues.add(new ArrayList<>());
        }
        List<ArrayDeque<Delivery>> bySender = queues.get(receiver);
        while (bySender.size() <= sender) {
            bySender.add(null);
        }
        if (bySender.get(sender) == null) {
            bySender.set(sender, new ArrayDeque<>());
        }
        return bySender.get(sender);
    }
}
