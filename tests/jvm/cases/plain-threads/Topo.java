package cases.plainthreads;

import cases.Probe;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

public class Topo extends Probe {

    protected void observe() throws Exception {
        Object monitor = new Object();
        List<Thread> threads = new ArrayList<>();
        synchronized (this) {
            threads.add(inThread(() -> after(9000, null)));
            threads.add(inThread(() -> {
                synchronized (monitor) {
                    monitor.wait();
                }
                return null;
            }));
            threads.add(inThread(() -> {
                synchronized (this) {
                    return null;
                }
            }));
            threads.add(inThread(() -> {
                LockSupport.park();
                return null;
            }));
            threads.add(new Thread());
            Thread.sleep(500);
            saw("states", threads.stream().map(Thread::getState).toList());
        }
        timed("join", () -> {
            threads.get(0).join(1000);
            return threads.get(0).isAlive();
        });
        timed("interrupted", () -> {
            for (Thread thread : threads) {
                thread.interrupt();
                thread.join();
            }
            return threads.stream().map(Thread::getState).distinct().toList();
        });
        Thread.currentThread().interrupt();
        timed("own interrupt", () -> after(9000, "slept"));

        ThreadLocal<String> plain = new ThreadLocal<>();
        ThreadLocal<String> inherited = new InheritableThreadLocal<>();
        plain.set("plain");
        inherited.set("inherited");
        CompletableFuture<String> last = new CompletableFuture<>();
        Thread thrower = new Thread(
                () -> {
                    throw new IllegalStateException(plain.get() + " " + inherited.get());
                },
                "thrower");
        thrower.setUncaughtExceptionHandler(
                (thread, error) -> last.complete(thread.getName() + " " + error.getMessage()));
        thrower.start();
        saw("handler", last.get());
        timed("second start", () -> {
            thrower.start();
            return "started";
        });
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
