package stormglass.host;

import java.util.ArrayList;
import java.util.List;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;

/** One sender's instance of a custom grouping. */
record HostedGrouping(CustomStreamGrouping code) implements Channel.Hosted {
    @Override
    public Object call(String name, List<Object> arguments) {
        if (name.equals("open")) {
            GlobalStreamId stream = new GlobalStreamId((String) arguments.get(0), (String) arguments.get(1));
            code.prepare(Contexts.forGrouping(), stream, Wire.as(arguments.get(2)));
            return null;
        }
        return new ArrayList<>(code.chooseTasks((Integer) arguments.get(0), Wire.as(arguments.get(1))));
    }
}
