// Virtual threads that do little but block: each passes numbers on to the next, through a queue of one place.
// jdk: 21

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class Handoffs {
    static final int STAGES = 100;
    static final int NUMBERS = 1000;

    static BlockingQueue<Integer> addStage(ExecutorService threads, BlockingQueue<Integer> input) {
        BlockingQueue<Integer> output = new ArrayBlockingQueue<>(1);
        threads.submit(() -> {
            for (int count = 0; count < NUMBERS; count++) {
                output.put(input == null ? count : input.take() + 1);
            }
            return null;
        });
        return output;
    }

    static long drain(BlockingQueue<Integer> queue) throws InterruptedException {
        long total = 0;
        for (int count = 0; count < NUMBERS; count++) {
            total += queue.take();
        }
        return total;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, () -> {
            try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
                BlockingQueue<Integer> queue = null;
                for (int stage = 0; stage < STAGES; stage++) {
                    queue = addStage(threads, queue);
                }
                BlockingQueue<Integer> last = queue;
                return threads.submit(() -> drain(last)).get();
            }
        });
    }
}
