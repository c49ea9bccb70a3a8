package cases.runaway;

import cases.Numbers;
import cases.Stage;
import java.time.LocalTime;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;

/** Its first call in each run never returns. After the restart it tells how many such calls its JVM has. */
public class Topo extends Stage {
    protected void process(Tuple input) {
        int loops = Integer.getInteger("loops", 0);
        if (LocalTime.now().getSecond() == 0) {
            System.setProperty("loops", Integer.toString(loops + 1));
            while (true) {}
        }
        finish(input, loops);
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit(new Numbers(1), new Config());
    }
}
