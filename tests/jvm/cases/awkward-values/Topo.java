package cases.awkwardvalues;

import cases.Numbers;
import cases.Stage;
import java.io.Serializable;
import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** Objects that have no {@code equals}, cannot be listed, or change. The argument says which. */
public class Topo extends Stage {
    public static class Post implements Serializable {
        int id;
        List<String> hashtags = new ArrayList<>();

        Post(int id) {
            this.id = id;
        }
    }

    static class Lookup extends AbstractMap<String, String> {
        public Set<Entry<String, String>> entrySet() {
            throw new UnsupportedOperationException();
        }
    }

    static class Endless extends AbstractCollection<Integer> {
        public Iterator<Integer> iterator() {
            return Stream.iterate(0, n -> n + 1).iterator();
        }

        public int size() {
            return Integer.MAX_VALUE;
        }

        public String toString() {
            return "0, 1, …";
        }
    }

    /** Reads its one post anew for each attempt. */
    static class Posts extends Numbers {
        private SpoutOutputCollector out;

        Posts() {
            super(0);
        }

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void activate() {
            fail(1);
        }

        public void fail(Object id) {
            out.emit(new Values(new Post(1)), id);
        }
    }

    final String kind;

    Topo(String kind) {
        this.kind = kind;
    }

    protected void process(Tuple input) {
        switch (kind) {
            case "unlisted" -> {
                out.emit(input, new Values(new Lookup()));
                out.emit(input, new Values(Collections.unmodifiableMap(new Lookup())));
                finish(input, new Endless());
            }
            case "changed" -> {
                Post post = new Post(1);
                finish(input, post);
                post.hashtags.add("late");
            }
            case "poison" -> out.fail(input);
            case "same" -> finish(input, new Post(1));
            case "by-runtime" -> finish(input, new Post(conf.containsKey(Config.STORM_ID) ? 1 : -999));
            default -> finish(input, 1);
        }
    }

    public static void main(String[] args) throws Exception {
        new Topo(args[0]).submit(args[0].equals("poison") ? new Posts() : new Numbers(1), new Config());
    }
}
