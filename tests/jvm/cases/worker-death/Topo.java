package cases.workerdeath;

import cases.Numbers;
import cases.Stage;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;

/** Takes 2 s for a job on a thread of its own. Whatever runs as its worker dies leaves a trace that outlasts it. */
public class Topo extends Stage {
    static int jobs;

    /** System properties belong to the JVM, not to a worker. */
    void trace(String name) {
        System.setProperty("traces", System.getProperty("traces", "") + name + " ");
    }

    protected void process(Tuple input) {
        new Thread(() -> {
                    try {
                        jobs++;
                        Thread.sleep(2000);
                        finish(input, "job " + jobs + ", traces [" + System.getProperty("traces", "") + "]");
                    } catch (InterruptedException | Error ended) {
                        trace("catch");
                    } finally {
                        trace("finally");
                    }
                })
                .start();
    }

    public void cleanup() {
        trace("cleanup");
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit(new Numbers(1), new Config());
    }
}
