package stormglass.submit;

import java.util.List;
import org.apache.storm.generated.StormTopology;

/**
 * What the user's code has built.
 *
 * @param config a map, or its JSON text
 * @param isLocal whether it went to a LocalCluster
 * @param groupings the serialized custom groupings of a Flux definition
 */
public record Submission(String name, Object config, StormTopology topology, boolean isLocal, List<Object> groupings) {}
