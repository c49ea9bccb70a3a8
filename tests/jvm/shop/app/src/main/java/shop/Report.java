package shop;

/** A main method that has nothing to do with Storm. */
public final class Report {
    private Report() {}

    public static void main(String[] args) {
        throw new IllegalStateException("this must not be run");
    }
}
