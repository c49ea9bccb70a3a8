package shop;

import java.util.List;

public record Order(long id, String item, Status status, List<Long> parts) {
    public enum Status {
        NEW,
        PAID
    }

    public Order(long id, String item) {
        this(id, item, Status.NEW, List.of());
    }
}
