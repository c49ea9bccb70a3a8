package stormglass.host;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.StandardProtocolFamily;
import java.net.URISyntaxException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.storm.validation.ConfigValidation;
import stormglass.jdk.Hooks;
import stormglass.submit.Capture;
import stormglass.submit.Import;
import stormglass.threads.Scheduler;
import stormglass.threads.SimulatedThread;
import stormglass.threads.Watchdog;
import stormglass.values.Out;
import stormglass.values.Wire;

/**
 * Runs users' spouts, bolts and groupings for stormglass. Each connection to the socket that the
 * argument names is one {@link Import} or one {@link Run}. The JVM ends with its standard input.
 */
public final class Host {
    private Host() {}

    public static void main(String[] arguments) throws IOException, URISyntaxException {
        InputStream parent = System.in;
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(new TaskOutput(), true, StandardCharsets.UTF_8));
        // StormSubmitter insists on a file to upload.
        System.setProperty(
                "storm.jar",
                Path.of(Host.class.getResource("Host.class").toURI()).toString());
        Capture.standInForNimbus();
        // This also sets logging up, whose threads and locks must belong to no run.
        ConfigValidation.getConfigClasses();
        Watchdog.start(() -> retire(Path.of(arguments[0])));
        Scheduler.onCarrier(() -> endWith(parent));
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(arguments[0]));
            while (true) {
                Connection connection = new Connection(server.accept());
                Scheduler.onCarrier(() -> serve(connection));
            }
        }
    }

    /** Asks the engine to start another JVM for later runs. The other half is connection.rs. */
    private static void retire(Path socket) {
        try {
            Files.write(socket.resolveSibling("retired"), new byte[0]);
        } catch (IOException gone) {
            // The engine has already dropped this one.
        }
    }

    private static void endWith(InputStream parent) {
        try {
            parent.transferTo(OutputStream.nullOutputStream());
        } catch (IOException ended) {
            // That is the same.
        }
        // The user's own threads and shutdown hooks must not keep the JVM alive.
        Runtime.getRuntime().halt(0);
    }

    private static void serve(Connection connection) {
        Thread.currentThread().setContextClassLoader(Host.class.getClassLoader());
        try {
            ByteBuffer request = connection.read();
            if (request.get() == 'R') {
                Run run = new Run(connection, new Settings(Wire.read(request)));
                connection.write(new Out());
                run.serve();
                return;
            }
            List<Object> origin = Wire.read(request);
            Out reply = new Out();
            Wire.write(reply, Import.run(origin, Wire.<Double>read(request)));
            connection.write(reply);
        } catch (IOException | InterruptedException ended) {
            // The engine has lost interest.
        } catch (RuntimeException | Error broken) {
            broken.printStackTrace();
        }
        connection.close();
    }

    /** What a task's threads print goes to its log, and anything else to standard error. */
    private static final class TaskOutput extends OutputStream {
        @Override
        public void write(int letter) {
            if (!(Hooks.current() instanceof SimulatedThread thread
                    && thread.listener() instanceof Run run
                    && run.print(thread.owner, letter))) {
                System.err.write(letter);
            }
        }
    }
}
