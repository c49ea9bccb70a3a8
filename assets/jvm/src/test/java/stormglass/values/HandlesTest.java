package stormglass.values;

import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class HandlesTest {
    @Test
    void aMessageIdOutlivesItsHandleOnceItHasBeenRead() {
        Handles handles = new Handles(false, false);
        UUID id = new UUID(1, 2);
        Out out = new Out();
        handles.writeId(out, id, null);
        Supplier<Object> read = handles.readId(out.bytes(), null);
        handles.release(1);
        assertSame(id, read.get());
    }
}
