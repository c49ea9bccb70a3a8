package stormglass.jdk;

import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;

/** What rewritten code calls in place of Java's random sources and identity hashes. */
public final class Seeds {
    private Seeds() {}

    /** An object that keeps its identity hash in a field of its own. */
    public interface Identified {
        int identityHash$();
    }

    /** A class loader whose enums hash as in a JVM of their own. */
    public interface Salted {
        int salt();
    }

    /** Made by {@code new Object()}. */
    public static final class PlainObject implements Identified {
        private int hash;

        @Override
        public int identityHash$() {
            return hash != 0 ? hash : (hash = newIdentityHash(this));
        }

        @Override
        public int hashCode() {
            return identityHash$();
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }
    }

    /** Made by {@code new SecureRandom()}. It is secure wherever the run does not repeat. */
    public static final class SeededSecureRandom extends SecureRandom {
        private static final long serialVersionUID = 1;

        public SeededSecureRandom() {}

        public SeededSecureRandom(byte[] seed) {
            super(seed);
        }

        @Override
        public void nextBytes(byte[] bytes) {
            long seed = seed();
            if (isRepeatable()) {
                new Random(seed).nextBytes(bytes);
            } else {
                super.nextBytes(bytes);
            }
        }
    }

    private static boolean isRepeatable() {
        Simulated self = Hooks.current();
        return self != null && self.isRepeatable();
    }

    public static long seed() {
        Simulated self = Hooks.current();
        return self == null ? ThreadLocalRandom.current().nextLong() : self.random();
    }

    public static Random newRandom() {
        return new Random(seed());
    }

    public static SplittableRandom newSplittableRandom() {
        return new SplittableRandom(seed());
    }

    public static double random() {
        return (seed() >>> 11) * 0x1.0p-53;
    }

    public static void shuffle(List<?> list) {
        Collections.shuffle(list, newRandom());
    }

    public static UUID randomUUID() {
        UUID seeded = new UUID(seed() & ~0xF000L | 0x4000L, seed() >>> 2 | Long.MIN_VALUE);
        return isRepeatable() ? seeded : UUID.randomUUID();
    }

    public static SecureRandom getInstanceStrong() {
        return new SeededSecureRandom();
    }

    public static SecureRandom getInstance(String algorithm) throws NoSuchAlgorithmException {
        SecureRandom real = SecureRandom.getInstance(algorithm);
        // Only SHA1PRNG gives a fixed sequence for a seed that the code sets, which some code relies on.
        return algorithm.equals("SHA1PRNG") ? real : new SeededSecureRandom();
    }

    public static RandomGenerator getDefault() {
        return RandomGeneratorFactory.getDefault().create(seed());
    }

    public static RandomGenerator of(String algorithm) {
        return RandomGeneratorFactory.of(algorithm).create(seed());
    }

    public static int newIdentityHash(Object object) {
        Simulated self = Hooks.current();
        return self == null ? System.identityHashCode(object) : self.newIdentityHash();
    }

    /** For the JDK's tables, which may outlive a run. */
    public static int lastingIdentityHash(Object object) {
        return object instanceof Identified it ? it.identityHash$() : System.identityHashCode(object);
    }

    public static int identityHashCode(Object object) {
        Simulated self = Hooks.current();
        boolean hasNoField = self != null && object != null && !(object instanceof Identified);
        return hasNoField ? self.identityHashOf(object) : lastingIdentityHash(object);
    }

    public static int enumHash(Enum<?> constant) {
        int salt = constant.getClass().getClassLoader() instanceof Salted loader ? loader.salt() : 0;
        int mixed = (constant.name().hashCode() ^ salt) * 0x9E3779B9;
        return (mixed ^ mixed >>> 15) & Integer.MAX_VALUE;
    }

    public static int classHash(Class<?> type) {
        return type.getName().hashCode();
    }
}
