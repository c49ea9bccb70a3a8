package cases.realworld;

import cases.Numbers;
import cases.Probe;
import cases.Stage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Executors;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;

/** Gets each answer from a server on loopback, or from a process, which takes 200 ms for it. */
public class Topo extends Stage {
    final boolean usesSocket;

    Topo(boolean usesSocket) {
        this.usesSocket = usesSocket;
    }

    protected void process(Tuple input) throws Exception {
        long start = System.nanoTime();
        int answer = usesSocket
                ? askServer(input.getInteger(0))
                : new ProcessBuilder("sh", "-c", "sleep 0.2; exit " + input.getInteger(0))
                        .start()
                        .waitFor();
        finish(input, answer + (System.nanoTime() - start >= 200_000_000 ? " in time" : " too soon"));
    }

    static int askServer(int n) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket served = server.accept()) {
            Executors.newSingleThreadExecutor().submit(() -> {
                Probe.after(200, served).getOutputStream().write(n);
                return null;
            });
            return client.getInputStream().read();
        }
    }

    public static void main(String[] args) throws Exception {
        new Topo(args[0].equals("socket")).submit(new Numbers(2), new Config());
    }
}
