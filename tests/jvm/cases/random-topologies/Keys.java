package cases.randomtopologies;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.tuple.Values;

/** Values of many types, whose hashes are the same in every JVM. */
final class Keys {
    record Point(int x, String name) {}

    private Keys() {}

    static void register(Config config) {
        Stream.of(
                        Point.class,
                        BigDecimal.class,
                        Date.class,
                        TreeMap.class,
                        LinkedHashMap.class,
                        LinkedList.class,
                        int[].class,
                        String[].class)
                .forEach(config::registerSerialization);
    }

    static Object of(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int n = random.nextInt(-200, 200);
        Object[] all = {
            null,
            n,
            (long) n << 31,
            n / 4.0,
            n / 8f,
            (short) n,
            (byte) n,
            (char) (n + 1300),
            n > 0,
            -0.0,
            Double.NaN,
            "",
            "wört \uD83C\uDF29 " + n,
            BigInteger.valueOf(n).pow(9),
            BigDecimal.valueOf(n, 2),
            new Point(n, "p"),
            new byte[] {(byte) n, 1},
            new int[] {n},
            new String[] {"s" + n, null},
            new Values(n, 1.5f, null, new Values("in")),
            new ArrayList<>(List.of((long) n, new Point(n, "q"))),
            new LinkedList<>(List.of(n)),
            new HashSet<>(List.of(n, "x")),
            new HashMap<>(Map.of("k", n)),
            new HashMap<>(Map.of(n, 'v')),
            new TreeMap<>(Map.of("a", n, "b", 2.5)),
            new LinkedHashMap<>(Map.of("only", new Values(n))),
            new Date(1000L * n)
        };
        return all[random.nextInt(all.length)];
    }

    static String describe(Object key) {
        String text = Arrays.deepToString(new Object[] {key instanceof Date date ? date.getTime() : key});
        return (key == null ? "" : key.getClass().getSimpleName()) + text;
    }
}
