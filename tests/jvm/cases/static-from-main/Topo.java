package cases.staticfrommain;

import cases.Numbers;
import cases.Stage;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;

/** Main puts the region into a static field, and into the settings, which the mended bolt reads. */
public class Topo extends Stage {
    static String region = "nowhere";
    final boolean mended;

    Topo(boolean mended) {
        this.mended = mended;
    }

    protected void process(Tuple input) {
        finish(input, mended ? conf.get("region") : region);
    }

    public static void main(String[] args) throws Exception {
        region = "north";
        Config config = new Config();
        config.put("region", region);
        new Topo(args.length > 0).submit(new Numbers(1), config);
    }
}
