package cases.randomtopologies;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** What a bolt does with a tuple. It depends on the tuple's trail, and never on when it came. */
class Work implements Serializable {
    static final String REPLAY = "again ";

    /** Shows whether it has been through Kryo. */
    public static class Parcel {
        boolean isFromKnownTask;
        transient boolean isOriginal;

        Parcel() {}

        Parcel(boolean isFromKnownTask) {
            this.isFromKnownTask = isFromKnownTask;
            isOriginal = true;
        }
    }

    interface Collector {
        List<Integer> emit(String stream, Values values);

        void emitDirect(int task, Values values);
    }

    /** By component and stream: whether the grouping leaves nothing to chance. */
    final Map<String, Boolean> isRoutedExactly = new HashMap<>();

    final boolean isAnchored;
    final boolean failsFirst;
    final boolean tellsRecipients;
    final int failsOneIn;
    final int mostCopies;
    final int salt;
    transient TopologyContext context;

    Work(SplittableRandom random, boolean mayFail) {
        isAnchored = random.nextInt(5) > 0;
        failsFirst = random.nextBoolean();
        tellsRecipients = random.nextInt(3) == 0;
        failsOneIn = mayFail && random.nextBoolean() ? random.nextInt(3, 12) : 0;
        mostCopies = random.nextInt(1, 3);
        salt = random.nextInt();
    }

    /** Returns whether the tuple is to be acked. */
    boolean on(Tuple input, Collector out) {
        boolean isKnownTask = isRoutedExactly.get(input.getSourceComponent() + "/" + input.getSourceStreamId());
        String trail = input.getString(0) + " > " + context.getThisComponentId() + "/" + input.getSourceStreamId()
                + (isKnownTask ? "@" + context.getThisTaskId() : "");
        SplittableRandom random = new SplittableRandom(trail.hashCode() ^ salt);
        boolean fails = failsOneIn > 0 && !trail.startsWith(REPLAY) && random.nextInt(failsOneIn) == 0;
        Parcel parcel = (Parcel) input.getValueByField("parcel");
        String note = trail + " " + Keys.describe(input.getValue(2)) + " in "
                + input.getMessageId().getAnchors().size() + " trees";
        if (isKnownTask && parcel.isFromKnownTask) {
            note += " from " + input.getSourceTask() + (parcel.isOriginal ? " itself" : " copied");
        }
        for (int copy = fails && failsFirst ? 0 : 1 + random.nextInt(mostCopies); copy > 0; copy--) {
            int n = random.nextInt(100);
            Supplier<Values> values = () -> new Values(
                    trail + "." + n, n, n % 3 == 0 ? input.getValue(2) : Keys.of(salt + n), new Parcel(isKnownTask));
            List<Integer> recipients = out.emit(n % 4 == 1 ? "odd" : "default", values.get());
            note += tellsRecipients ? " to " + recipients.size() : "";
            Topo.directReaders(context, n).forEach(task -> out.emitDirect(task, values.get()));
        }
        out.emit("notes", new Values(note + (fails ? " fails" : "")));
        return !fails;
    }
}
