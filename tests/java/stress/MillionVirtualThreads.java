// A million virtual threads are parked at once, in a heap of 3 GiB.
// jdk: 21
// options: -Xmx3g
// timeout: 120

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

public class MillionVirtualThreads {
    static final int COUNT = 1_000_000;

    public static void main(String[] args) throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        LongAdder sum = new LongAdder();
        Thread[] threads = new Thread[COUNT];
        for (int index = 0; index < COUNT; index++) {
            long own = index;
            threads[index] = Thread.startVirtualThread(() -> {
                try {
                    release.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                sum.add(own);
            });
        }
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
        }
        System.gc();
        release.countDown();
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(sum);
    }
}
