package stormglass.testing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import stormglass.services.Services;

/** The rows that a test has given one spout. They belong to the run, and so outlive the spout's worker. */
final class Feed {
    private static final int MOST_RETRIES = 3;

    /** Its {@code number} counts from 1, and is its message id. */
    record Row(long number, String stream, List<Object> values) {}

    private final List<Row> rows = new ArrayList<>();
    /** By the index of their task. */
    private final Map<Integer, Share> shares = new HashMap<>();

    synchronized void add(String stream, List<Object> values) {
        rows.add(new Row(rows.size() + 1, stream, values));
    }

    synchronized List<Row> rows() {
        return List.copyOf(rows);
    }

    synchronized Share shareOf(int task, int tasks) {
        return shares.computeIfAbsent(task, unseen -> new Share(task, tasks));
    }

    /** One task's rows, which are dealt round robin. */
    final class Share implements Services.Source {
        private final int stride;
        private final TreeSet<Long> pending = new TreeSet<>();
        private final TreeSet<Long> due = new TreeSet<>();
        private final Map<Long, Integer> failures = new HashMap<>();
        private int next;

        private Share(int first, int stride) {
            next = first;
            this.stride = stride;
        }

        /** Null if none is waiting. */
        Row take() {
            synchronized (Feed.this) {
                if (!isOpen()) {
                    return null;
                }
                Row row = rows.get(due.isEmpty() ? next : (int) (due.pollFirst() - 1));
                next += row.number > next ? stride : 0;
                pending.add(row.number);
                return row;
            }
        }

        void end(long number, boolean isAcked) {
            synchronized (Feed.this) {
                if (pending.remove(number) && !isAcked && failures.merge(number, 1, Integer::sum) <= MOST_RETRIES) {
                    due.add(number);
                }
            }
        }

        @Override
        public boolean isOpen() {
            synchronized (Feed.this) {
                return !due.isEmpty() || next < rows.size();
            }
        }

        @Override
        public long nextInput() {
            return Services.FOREVER;
        }

        @Override
        public void taskDied() {
            synchronized (Feed.this) {
                due.addAll(pending);
                pending.clear();
            }
        }
    }
}
