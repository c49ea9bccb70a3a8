package cases.slowinitializers;

import cases.Numbers;
import cases.Stage;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** Several threads need a class at once, in each way there is, while its static initializer waits. */
public class Topo extends Stage {
    static {
        Utils.sleep(10);
    }

    static class Table {
        static final int SIZE = CompletableFuture.supplyAsync(Topo::load).join();
        final int rows;

        Table(int rows) {
            this.rows = rows;
        }

        static int size() {
            return SIZE;
        }
    }

    static class Subtable extends Table {
        Subtable(int rows) {
            super(rows);
        }
    }

    static int load() {
        Utils.sleep(1000);
        return 7;
    }

    protected void process(Tuple input) throws Exception {
        List<Callable<Integer>> uses = List.of(
                () -> Table.SIZE,
                () -> Table.size(),
                () -> new Subtable(input == null ? 0 : 7).rows,
                () -> Class.forName(Table.class.getName()) == null ? 0 : 7);
        int sum = 0;
        for (Future<Integer> use : Executors.newCachedThreadPool().invokeAll(uses)) {
            sum += use.get();
        }
        finish(input, sum);
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit(new Numbers(2), new Config());
    }
}
