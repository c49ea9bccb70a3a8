package shop;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Not Serializable, without equals, and with a getter that must not be called. */
public class Notes {
    private final Map<String, String[]> entries = new HashMap<>();
    private Optional<String> author = Optional.empty();

    public Notes() {}

    public Notes(Map<String, String[]> entries) {
        this.entries.putAll(entries);
    }

    public void add(String key, String value) {
        entries.put(key, new String[] {value});
    }

    public void setAuthor(String name) {
        author = Optional.of(name);
    }

    public String getAuthor() {
        throw new IllegalStateException("a getter was called");
    }

    public String summary() {
        return author.orElse("nobody") + " wrote " + entries.get("tag")[0];
    }
}
