package conformance;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.AbstractConstruct;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A scenario file, and the journal of its run on one real system. */
public final class Case {
    public final String name;
    public final Journal journal;
    final Section scenario;
    private final Path recording;
    private final long checksum;

    private Case(Path file, String runtime) throws IOException {
        name = file.getFileName().toString().replace(".yaml", "");
        try (InputStream in = Files.newInputStream(file)) {
            scenario = new Section(new Yaml(new WithLongTag()).load(in));
        }
        scenario.allowOnly("name", "description", "runtimes", "config", "spouts", "bolts", "until");
        recording = Paths.get("recorded", runtime, name + ".json");
        checksum = Recording.checksum(file);
        int timeoutSecs = scenario.section("config").get("topology.message.timeout.secs", 30);
        journal = new Journal(name, scenario.section("until").allowOnly("time").millis("time"), timeoutSecs * 1000);
    }

    public static List<Case> load(String runtime, String[] files) throws IOException {
        List<Case> cases = new ArrayList<>();
        for (String file : files) {
            cases.add(new Case(Paths.get(file), runtime));
        }
        return cases;
    }

    public Map<String, Object> config() {
        return scenario.section("config").toMap();
    }

    /** Writes the recording of a run that has ended. */
    public void save(String system, String status) throws IOException {
        Recording.write(recording, system, checksum, status, journal.observations());
        System.err.println("  " + name + ": " + status);
    }

    private static final class WithLongTag extends SafeConstructor {
        WithLongTag() {
            super(new LoaderOptions());
            yamlConstructors.put(new Tag("!long"), new AbstractConstruct() {
                @Override
                public Object construct(Node node) {
                    return Long.valueOf(((ScalarNode) node).getValue());
                }
            });
        }
    }
}
