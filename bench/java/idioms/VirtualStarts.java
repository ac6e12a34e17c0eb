// Starting and joining virtual threads.
// jdk: 21
// options: -Xmx512m

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

public class VirtualStarts {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 100; i++) {
            LongAdder done = new LongAdder();
            try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int task = 0; task < 1000; task++) {
                    executor.execute(done::increment);
                }
            }
            sum += done.sum();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, VirtualStarts::work);
    }
}
