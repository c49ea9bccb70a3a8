package cases.forkjoin;

import cases.Probe;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RecursiveTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

public class Topo extends Probe {
    static class Sum extends RecursiveTask<Long> {
        final int from;
        final int to;

        Sum(int from, int to) {
            this.from = from;
            this.to = to;
        }

        protected Long compute() {
            if (to - from <= 100) {
                return LongStream.range(from, to).sum();
            }
            var left = new Sum(from, (from + to) / 2).fork();
            return new Sum((from + to) / 2, to).compute() + left.join();
        }
    }

    protected void observe() throws Exception {
        ForkJoinPool pool = new ForkJoinPool(4);
        saw("recursive", pool.invoke(new Sum(0, 4000)));
        saw(
                "parallel stream",
                LongStream.range(0, 4000).parallel().map(n -> n * n).sum());
        saw(
                "grouped",
                new TreeMap<>(IntStream.range(0, 90)
                        .boxed()
                        .parallel()
                        .collect(Collectors.groupingByConcurrent(n -> n % 3, Collectors.counting()))));
        timed("eight jobs on four threads", () -> {
            List<Future<Integer>> jobs = new ArrayList<>();
            for (int n = 0; n < 8; n++) {
                jobs.add(pool.submit(() -> after(1000, 1)));
            }
            pool.shutdown();
            while (!pool.isTerminated()) {
                Thread.sleep(20);
            }
            return jobs.stream().filter(Future::isDone).count();
        });
        timed(
                "failure",
                () -> ForkJoinPool.commonPool()
                        .submit(() -> Integer.parseInt(after(1000, "x")))
                        .get());
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
