import java.io.ByteArrayInputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Permission;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.daemon.StormCommon;
import org.apache.storm.flux.FluxBuilder;
import org.apache.storm.flux.model.ExecutionContext;
import org.apache.storm.flux.model.TopologyDef;
import org.apache.storm.flux.parser.FluxParser;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.utils.Utils;
import org.apache.storm.validation.ConfigValidation;

/** Records what Storm and Flux check before a topology is submitted. */
public final class Record {
    /** The values that each setting is tried with. */
    private static final String PROBES = """
      [null, true, 0, 7, -1, 2.0, 0.5, 3000000000, "7", "S1", "NONE", [], ["a"], [1], [null], [["a"]], [[1]], [[null]],
       {}, {"a": "b"}, {"a": 1}, {"a": null}, {"a": {}}, {"a": {"b": 1}}, [{"a": "b"}], [{"a": 1}], [{"a": null}],
       [{"class": "a"}], [{"class": 1}], [{"class": "a", "parallelism.hint": 1}], [{"class": "a", "parallelism.hint": "1"}],
       [{"class": "a", "arguments": 1}], [{"class": "a", "filter": {"class": "b"}}], [{"class": "a", "filter": 1}],
       {"a": {"maxNodeCoLocationCnt": 2, "incompatibleComponents": ["b"]}}, {"a": {"maxNodeCoLocationCnt": "x"}},
       {"a": {"incompatibleComponents": [1]}}, {"a": {"hosts": ["h"], "groups": []}}, {"a": {"hosts": ["h"]}}]""";

    private interface Attempt {
        void run() throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        settings();
        flux();
    }

    private static void settings() throws Exception {
        Map<String, Object> defaults = Utils.readDefaultConfig();
        Map<String, Object> table = new TreeMap<>();
        Map<String, Object> verdicts = new TreeMap<>();
        for (Field field : Config.class.getDeclaredFields()) {
            if (!ConfigValidation.isFieldAllowed(field)) {
                continue;
            }
            String key = (String) field.get(null);
            Map<String, Object> entry = new LinkedHashMap<>();
            entry.put(
                    "checks",
                    Stream.of(field.getAnnotations())
                            .filter(it -> !(it instanceof Deprecated))
                            .map(Record::name)
                            .toList());
            if (defaults.containsKey(key)) {
                entry.put("default", defaults.get(key));
            }
            table.put(key, entry);
            StringBuilder accepted = new StringBuilder();
            for (Object probe : (List<?>) JSONValue.parse(PROBES)) {
                Map<String, Object> config = new HashMap<>();
                config.put(key, probe);
                accepted.append(
                        verdict(() -> ConfigValidation.validateTopoConf(config)).equals("accepted") ? '+' : '-');
            }
            verdicts.put(key, accepted.toString());
        }
        Files.writeString(Path.of("../../../assets/storm/settings.json"), lines(table) + "\n");
        Files.writeString(
                Path.of("settings.json"), "{\"probes\": " + PROBES + ",\n\"accepted\": " + lines(verdicts) + "}\n");
    }

    /** An annotation's name, followed by those of its arguments that are given. */
    private static String name(Annotation check) {
        List<String> words = new ArrayList<>(List.of(check.annotationType().getSimpleName()));
        for (Method method : Stream.of(check.annotationType().getDeclaredMethods())
                .sorted(Comparator.comparing(Method::getName))
                .toList()) {
            try {
                Object given = method.invoke(check);
                if (!java.util.Objects.deepEquals(given, method.getDefaultValue())) {
                    for (Object part : given instanceof Object[] parts ? parts : new Object[] {given}) {
                        words.add(
                                part instanceof Class<?> type
                                        ? type.getSimpleName()
                                        : part instanceof Boolean ? method.getName() : part.toString());
                    }
                }
            } catch (ReflectiveOperationException error) {
                throw new IllegalStateException(error);
            }
        }
        return String.join(" ", words);
    }

    private static String lines(Map<String, Object> entries) {
        return entries.entrySet().stream()
                .map(it -> JSONValue.toJSONString(it.getKey()) + ": " + JSONValue.toJSONString(it.getValue()))
                .collect(Collectors.joining(",\n", "{\n", "\n}"));
    }

    /** Each line of flux.tsv holds some text of base.flux, what replaces it, and the verdict. */
    @SuppressWarnings("removal")
    private static void flux() throws Exception {
        // Flux exits when a resource is missing.
        System.setSecurityManager(new SecurityManager() {
            @Override
            public void checkPermission(Permission permission) {
                if (permission.getName().startsWith("exitVM")) {
                    throw new SecurityException("exit");
                }
            }
        });
        String base = Files.readString(Path.of("base.flux"));
        List<String> lines = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of("flux.tsv"))) {
            String[] cells = line.split("\t", -1);
            String text = base.replace(cells[0].replace("\\n", "\n"), cells[1].replace("\\n", "\n"));
            lines.add(String.join("\t", cells[0], cells[1], verdict(() -> prepare(text))));
        }
        System.setSecurityManager(null);
        Files.write(Path.of("flux.tsv"), lines);
    }

    /** What Flux's main, StormSubmitter and Nimbus do to a file, short of the network. */
    private static void prepare(String text) throws Exception {
        Properties properties = FluxParser.parseProperties("base.properties", false);
        TopologyDef definition =
                FluxParser.parseInputStream(new ByteArrayInputStream(text.getBytes()), false, true, properties, false);
        Config own = FluxBuilder.buildConfig(definition);
        StormTopology topology = FluxBuilder.buildTopology(new ExecutionContext(definition, own));
        Utils.validateTopologyName(definition.getName());
        if (!Utils.isValidConf(own)) {
            throw new IllegalArgumentException("not JSON");
        }
        Map<String, Object> config = Utils.merge(Utils.readDefaultConfig(), own);
        ConfigValidation.validateTopoConf(config);
        StormCommon.systemTopology(config, topology);
    }

    private static String verdict(Attempt attempt) {
        try {
            attempt.run();
            return "accepted";
        } catch (Exception error) {
            return error.getClass().getSimpleName();
        }
    }
}
