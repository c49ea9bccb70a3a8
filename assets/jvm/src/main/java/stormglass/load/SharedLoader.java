package stormglass.load;

import java.util.regex.Pattern;
import stormglass.rewrite.StormRewriter;

/** Loads Storm and the host once for all workers and runs, since Storm takes a second to load. */
final class SharedLoader extends RewritingLoader {
    static {
        registerAsParallelCapable();
    }

    static final SharedLoader INSTANCE = new SharedLoader();

    /** The packages of storm-client, but for those whose static fields hold a topology's data. */
    private static final Pattern STORM = Pattern.compile("com\\.codahale\\.metrics\\..*|org\\.apache\\.storm\\."
            + "(?!trident\\.testing\\.|utils\\.(RegisteredGlobalState|InprocMessaging))"
            + "([^.]*|(annotation|assignments|blobstore|callback|cluster|container|coordination|daemon|dependency|drpc"
            + "|executor|generated|grouping|hooks|lambda|messaging|metric|metrics2|multilang|networktopography|nimbus"
            + "|pacemaker|policy|scheduler|security|serialization|shade|spout|state|stats|streams|task|thrift|topology"
            + "|transactional|trident|tuple|utils|validation|windowing)\\..*)");
    /** Parts of Storm that are large, and neither wait nor read a clock. */
    private static final Pattern INERT =
            Pattern.compile("org\\.apache\\.storm\\.(generated|thrift|shade\\.(org\\.yaml|net\\.minidev))\\..*");
    /** Libraries that Storm's signatures name, and logging. They are loaded as they are, by the JVM's own loader. */
    private static final Pattern PLAIN =
            Pattern.compile("(java|stormglass|com\\.esotericsoftware|org\\.objenesis|org\\.jacoco\\.agent|org\\.slf4j"
                    + "|org\\.apache\\.(logging|log4j)|ch\\.qos\\.logback)\\..*");

    private static final Pattern HOST =
            Pattern.compile("stormglass\\.(bridge|host|junit|kafka|services|state|submit|testing|threads|values)\\..*");

    private SharedLoader() {
        super(ClassLoader.getSystemClassLoader());
    }

    static boolean isShared(String name) {
        return PLAIN.matcher(name).matches() || STORM.matcher(name).matches();
    }

    @Override
    ClassFile classFile(String name) {
        boolean isStorms = STORM.matcher(name).matches();
        ClassFile file = isStorms || HOST.matcher(name).matches() ? ClassFile.find(name) : null;
        boolean isRewritten = file != null && isStorms && !INERT.matcher(name).matches();
        return isRewritten ? file.with(StormRewriter.rewrite(file.bytes())) : file;
    }
}
