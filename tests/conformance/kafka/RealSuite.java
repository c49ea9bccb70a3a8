import cases.kafkaclients.Suite;
import java.nio.file.Path;

/** Runs the suite on a real broker, and prints what it saw as the rows of a scenario. */
public final class RealSuite {
    private RealSuite() {}

    public static void main(String[] args) throws Exception {
        int status = 1;
        try {
            LoopbackBroker broker = new LoopbackBroker(Path.of(args[0]));
            Suite.run(
                    broker.address,
                    broker::stop,
                    broker::start,
                    (name, seen) -> System.out.println("      - [" + name + ", '" + seen + "']"));
            status = 0;
        } catch (Exception failed) {
            failed.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(status);
        }
    }
}
