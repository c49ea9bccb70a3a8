package cases.chance;

import cases.Probe;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.storm.utils.Utils;

/** Emits what it draws from each source of chance. Three threads race to draw too. */
public class Topo extends Probe {
    enum Side {
        NORTH,
        EAST,
        SOUTH,
        WEST
    }

    static class Key {
        final int n;

        Key(int n) {
            this.n = n;
        }
    }

    protected void observe() throws Exception {
        saw("Random", new Random().nextLong());
        saw("SplittableRandom", new SplittableRandom().nextLong());
        saw("ThreadLocalRandom", ThreadLocalRandom.current().nextLong());
        saw("SecureRandom", new SecureRandom().nextLong());
        saw("Math.random", Math.random());
        saw("UUID", UUID.randomUUID());
        saw(
                "references",
                Stream.<Supplier<?>>of(UUID::randomUUID, Math::random)
                        .map(Supplier::get)
                        .toList());
        saw("Storm", List.of(Utils.uuid(), Utils.secureRandomLong()));
        saw(
                "Object",
                List.of(
                        new Object().hashCode(),
                        Stream.generate(Object::new).findFirst().get().hashCode()));
        saw(
                "SecureRandom::new",
                Stream.generate(SecureRandom::new).findFirst().get().nextLong());
        saw(
                "SplittableRandom::new",
                Stream.generate(SplittableRandom::new).findFirst().get().nextLong());
        List<Integer> cards = new ArrayList<>(IntStream.range(0, 20).boxed().toList());
        Collections.shuffle(cards);
        saw("shuffle", cards);
        Set<Key> keys = IntStream.range(0, 20).mapToObj(Key::new).collect(Collectors.toSet());
        saw("identity order", keys.stream().map(key -> key.n).toList() + " " + new HashSet<>(List.of(Side.values())));
        Queue<Integer> order = new ConcurrentLinkedQueue<>();
        List<Thread> threads = IntStream.range(0, 3)
                .mapToObj(n -> inThread(() -> {
                    for (int turn = 0; turn < 9; turn++) {
                        order.add(100 * n + ThreadLocalRandom.current().nextInt(100));
                    }
                    return null;
                }))
                .toList();
        for (Thread thread : threads) {
            thread.join();
        }
        saw("threads", order);
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
