package cases.kryodecorator;

import cases.Numbers;
import cases.Sink;
import cases.Stage;
import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.DefaultSerializers.TreeMapSerializer;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.serialization.IKryoDecorator;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Tuple;

/** Sends objects to a task in each of two workers, with Kryo set up as the argument says. */
public class Topo extends Stage {
    /** Kryo's own serializer cannot make one, since it has no constructor without arguments. */
    public static class Word implements Serializable {
        final String text;
        transient String origin = "itself";

        Word(String text) {
            this.text = text;
        }

        public String toString() {
            return text + " by " + origin;
        }
    }

    public static class Decorator implements IKryoDecorator {
        public void decorate(Kryo kryo) {
            // Without a serializer, a decorator's class would go by Java's serialization.
            kryo.register(TreeMap.class, new TreeMapSerializer());
            kryo.register(Word.class, new Serializer<Word>() {
                public void write(Kryo kryo, Output output, Word word) {
                    output.writeString(word.text);
                }

                public Word read(Kryo kryo, Input input, Class<? extends Word> type) {
                    Word word = new Word(input.readString());
                    word.origin = "decorator";
                    return word;
                }
            });
        }
    }

    static class Reader extends Stage {
        protected void process(Tuple input) {
            finish(input, input.getValue(0).getClass().getSimpleName() + " " + input.getValue(0));
        }
    }

    protected void process(Tuple input) {
        finish(input, new TreeMap<>(Map.of("b", new Word("bee"), "a", new Word("ant"))));
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        Config config = new Config();
        config.setNumWorkers(2);
        builder.setSpout("feed", new Numbers(1));
        var sender = builder.setBolt("it", new Topo()).shuffleGrouping("feed");
        builder.setBolt("reader", new Reader(), 2).allGrouping("it");
        builder.setBolt("sink", new Sink()).shuffleGrouping("reader");
        switch (args[0]) {
            case "decorator" -> config.registerDecorator(Decorator.class);
            case "fallback" -> config.setFallBackOnJavaSerialization(true);
            case "fields" -> {
                config.registerSerialization(TreeMap.class);
                config.registerSerialization(Word.class);
            }
            default -> sender.addConfiguration(Config.TOPOLOGY_KRYO_DECORATORS, List.of(Decorator.class.getName()));
        }
        StormSubmitter.submitTopology("case", config, builder.createTopology());
    }
}
