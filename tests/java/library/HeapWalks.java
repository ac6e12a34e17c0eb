// Finding the locks that a thread holds walks the whole heap, past the memory that threads have claimed and
// not used: those that still run, those that have ended, and those that moved on for a large array.
// options: -Xmx128m -Xmn8m
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.locks.ReentrantLock;

public class HeapWalks {
    static volatile Object sink;

    // Leaves words in eden that would be a wild class if they were taken for a header.
    static void litter(Random random) {
        for (int left = random.nextInt(3_000_000); left > 0; ) {
            int[] words = new int[random.nextInt(20) == 0 ? random.nextInt(12_000) : random.nextInt(200)];
            Arrays.fill(words, 0x7654_3210);
            sink = words;
            left -= 16 + 4 * words.length;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long[] self = {Thread.currentThread().getId()};
        Random random = new Random(1);
        int found = 0;
        for (int round = 0; round < 30; round++) {
            Random other = new Random(round);
            Thread brief = new Thread(() -> litter(other));
            brief.start();
            litter(random);
            brief.join();
            ReentrantLock lock = new ReentrantLock();
            lock.lock();
            found += threads.getThreadInfo(self, false, true)[0].getLockedSynchronizers().length;
            lock.unlock();
        }
        System.out.println("locks found: " + found);
    }
}
