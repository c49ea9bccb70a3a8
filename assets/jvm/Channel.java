package stormglass.host;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The thread of one task, grouping or question. It ends each call with `return` or `throw`. */
final class Channel extends Thread {
    private static final int MAX_FRAMES = 12;
    private static final int MAX_CAUSES = 5;
    private static final int MAX_LINE_BYTES = 4096;

    private final int number;
    private final BlockingQueue<byte[]> inbox = new LinkedBlockingQueue<>();
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private volatile boolean abandoned;
    private volatile Hosted hosted;

    /** What a channel was opened for. */
    interface Hosted {
        Object call(String name, List<Object> arguments) throws Exception;

        /** The user's own object. */
        Object code();
    }

    /** A mistake whose message says it all. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        Refusal(String message) {
            super(message);
        }
    }

    private Channel(int number) {
        super("stormglass-" + number);
        this.number = number;
    }

    static Channel start(int number) {
        Channel channel = new Channel(number);
        channel.start();
        return channel;
    }

    @Override
    public void run() {
        while (!abandoned) {
            try {
                List<Object> call = take();
                Object result = answer((String) call.get(0), call.subList(1, call.size()));
                send(true, "return", result);
            } catch (Throwable error) {
                send(true, "throw", describe(error));
            }
        }
    }

    private Object answer(String name, List<Object> arguments) throws Exception {
        switch (name) {
            case "main":
                return Capture.fromMain((String) arguments.get(0), Wire.as(arguments.get(1)));
            case "flux":
                return new Flux(this, Wire.as(arguments.get(0))).describe(Wire.as(arguments.get(1)));
            case "state":
                return SimpleFields.of(Host.channel((Integer) arguments.get(0)).hosted.code());
            case "spout":
                hosted = new HostedSpout(this, Description.revive(arguments.get(0)));
                return null;
            case "bolt":
                hosted = new HostedBolt(this, Description.revive(arguments.get(0)));
                return null;
            case "grouping":
                hosted = new HostedGrouping(Description.revive(arguments.get(0)));
                return null;
            default:
                return hosted.call(name, arguments);
        }
    }

    void offer(byte[] message) {
        inbox.add(message);
    }

    /** The next message. An interrupt that user code left behind does not end the wait. */
    <T> T take() throws IOException {
        while (!abandoned) {
            try {
                byte[] message = inbox.take();
                return Wire.as(Wire.read(new DataInputStream(new ByteArrayInputStream(message))));
            } catch (InterruptedException interrupted) {
                continue;
            }
        }
        throw new IOException("the task has ended");
    }

    /** Says something during a call, or from any other thread. */
    void say(Object... message) {
        send(!isCurrent(), message);
    }

    void send(boolean flush, Object... message) {
        if (!abandoned) {
            Host.send(number, Wire.list(!isCurrent(), Wire.list(message)), flush);
        }
    }

    boolean isCurrent() {
        return Thread.currentThread() == this;
    }

    boolean isTask() {
        return hosted instanceof HostedSpout || hosted instanceof HostedBolt;
    }

    void print(int letter) {
        if (letter != '\n') {
            line.write(letter);
        }
        if (letter == '\n' || line.size() >= MAX_LINE_BYTES) {
            say("log", line.toString(StandardCharsets.UTF_8).stripTrailing());
            line.reset();
        }
    }

    void sayWhere() {
        send(true, "where", frames(Capture.threadOf(this).getStackTrace()));
    }

    /** The task died with its worker, or the run is over. */
    void abandon() {
        abandoned = true;
        interrupt();
    }

    static String describe(Throwable error) {
        StringBuilder text = new StringBuilder();
        Throwable cause = error;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof Refusal) {
                return cause.getMessage();
            }
            if (!(cause instanceof InvocationTargetException)) {
                text.append(text.length() == 0 ? "" : "\nCaused by: ").append(cause);
                text.append(frames(cause.getStackTrace()));
            }
        }
        return text.toString();
    }

    /** The top of a stack, without the host's own part. */
    private static String frames(StackTraceElement[] stack) {
        StringBuilder text = new StringBuilder();
        Arrays.stream(stack)
                .filter(frame -> !frame.getClassName().matches("(stormglass\\.host|jdk\\.internal\\.reflect)\\..*"))
                .limit(MAX_FRAMES)
                .forEach(frame -> text.append("\n  at ").append(withoutModule(frame)));
        return text.toString();
    }

    private static StackTraceElement withoutModule(StackTraceElement frame) {
        return new StackTraceElement(
                frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber());
    }
}
