// The locks and atomics of java.util.concurrent, with no contention.
// options: -Xmx512m

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

public class FreeLocks {
    static final ReentrantLock LOCK = new ReentrantLock();

    static long work() throws Exception {
        AtomicLong counter = new AtomicLong();
        long sum = 0;
        for (int i = 0; i < 4_000_000; i++) {
            LOCK.lock();
            try {
                sum += counter.incrementAndGet();
            } finally {
                LOCK.unlock();
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, FreeLocks::work);
    }
}
