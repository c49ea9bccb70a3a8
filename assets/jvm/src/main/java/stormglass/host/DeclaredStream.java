package stormglass.host;

import java.util.List;

/** One stream of one task, as far as serializing goes. */
final class DeclaredStream {
    /** Where Storm would not serialize, so many emits are tried, to tell whether it could. */
    private static final int TRIED_EMITS = 1000;

    final List<String> fields;
    /** Whether some task of another worker reads it. */
    final boolean leavesWorker;

    private int triesLeft = TRIED_EMITS;

    DeclaredStream(List<String> fields, boolean leavesWorker) {
        this.fields = fields;
        this.leavesWorker = leavesWorker;
    }

    synchronized boolean shouldTry() {
        return triesLeft > 0 && triesLeft-- > 0;
    }

    synchronized void stopTrying() {
        triesLeft = 0;
    }

    String nameOf(int position) {
        return position < fields.size() ? "the field `" + fields.get(position) + "`" : "value " + (position + 1);
    }
}
