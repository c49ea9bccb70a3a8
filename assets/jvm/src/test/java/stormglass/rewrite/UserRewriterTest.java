package stormglass.rewrite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Calendar;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import stormglass.threads.Simulation;

class UserRewriterTest {
    private static final String NESTED = UserRewriterTest.class.getName() + "$User";

    public static class UserOfClocks implements Callable<Object> {
        @Override
        public Object call() throws InterruptedException {
            LongSupplier reference = System::currentTimeMillis;
            Thread.sleep(60_000);
            synchronized (this) {
                wait(30_000);
            }
            return List.of(
                    reference.getAsLong() / 1000,
                    new Date().getTime() / 1000,
                    Instant.now().getEpochSecond(),
                    Calendar.getInstance().getTimeInMillis() / 1000);
        }
    }

    public static class UserOfChance implements Callable<Object> {
        @Override
        public Object call() {
            return List.of(
                    new Random().nextLong(),
                    made(Random::new).nextLong(),
                    made(SplittableRandom::new).nextLong(),
                    made(SecureRandom::new).nextLong(),
                    made(Object::new).hashCode(),
                    UUID.randomUUID(),
                    hashCode());
        }

        private static <T> T made(Supplier<T> constructor) {
            return constructor.get();
        }
    }

    @SuppressWarnings("serial")
    public static class UserOfAMonitor implements Callable<Object>, Serializable {
        @Override
        public synchronized Object call() throws InterruptedException {
            Thread.sleep(10_000);
            return System.currentTimeMillis() / 1000;
        }
    }

    private static byte[] original(String name) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
            return name.replace('/', '.').startsWith(NESTED) ? in.readAllBytes() : null;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static Callable<?> rewritten(Class<?> type) throws ReflectiveOperationException {
        ClassLoader shared = type.getClassLoader();
        byte[] bytes =
                new UserRewriter(UserRewriterTest::original, shared, name -> false).rewrite(original(type.getName()));
        var loader = new ClassLoader(shared) {
            final Class<?> defined = defineClass(type.getName(), bytes, 0, bytes.length);
        };
        return (Callable<?>) loader.defined.getConstructor().newInstance();
    }

    /** What each of so many threads gets from one object. */
    private static List<Object> results(Class<?> type, long seed, int threads) throws ReflectiveOperationException {
        Simulation run = new Simulation(seed);
        Callable<?> code = rewritten(type);
        for (int left = threads; left > 0; left--) {
            run.start("caller", () -> run.log.add(code.call()));
        }
        return run.run(1000);
    }

    @Test
    void clocksAndWaitsFollowTheRun() throws Exception {
        assertEquals(List.of(List.of(90L, 90L, 90L, 90L)), results(UserOfClocks.class, 0, 1));
    }

    @Test
    void chanceComesFromTheSeed() throws Exception {
        List<?> drawn = (List<?>) results(UserOfChance.class, 1, 1).get(0);
        assertEquals(drawn, results(UserOfChance.class, 1, 1).get(0));
        assertTrue(Collections.disjoint(
                drawn, (List<?>) results(UserOfChance.class, 2, 1).get(0)));
    }

    @Test
    void aSleepInASynchronizedMethodHoldsOthersBack() throws Exception {
        assertEquals(List.of(10L, 20L, 30L), results(UserOfAMonitor.class, 0, 3));
    }

    @Test
    void aClassKeepsItsSerialVersion() throws Exception {
        assertEquals(
                ObjectStreamClass.lookup(UserOfAMonitor.class).getSerialVersionUID(),
                ObjectStreamClass.lookup(rewritten(UserOfAMonitor.class).getClass())
                        .getSerialVersionUID());
    }
}
