// Compiled code counts in its thread how often it has entered a monitor again. That holds through waits, hashes,
// collections, exceptions and contention, with two such monitors at once.
// options: -Xbatch -Xmx64m

import java.util.concurrent.atomic.AtomicReference;

public class ReenteredLocks {
    static final AtomicReference<Object> WANTED = new AtomicReference<>();
    static volatile Object garbage;
    static int taken;

    static void atTheBottom(Object first, Object second, int turn) throws InterruptedException {
        if (turn % 5000 == 1) {
            int before = taken;
            WANTED.set(first);
            while (taken == before) {
                first.wait();
            }
        } else if (turn % 101 == 0) {
            garbage = first.hashCode() + second.hashCode();
        } else if (turn % 103 == 0) {
            garbage = new byte[64 << 10];
        } else if (turn % 107 == 0) {
            throw new IllegalStateException();
        }
    }

    static int enter(Object first, Object second, int depth, int turn) throws InterruptedException {
        Object lock = (turn >> depth & 3) == 0 && depth > 0 ? second : first;
        synchronized (lock) {
            if (depth == 0) {
                atTheBottom(first, second, turn);
                return 1;
            }
            return enter(first, second, depth - 1, turn) + (Thread.holdsLock(lock) ? 1 : -1_000_000);
        }
    }

    static void serve() {
        while (true) {
            Object lock = WANTED.getAndSet(null);
            if (lock == null) {
                Thread.yield();
                continue;
            }
            synchronized (lock) {
                taken++;
                lock.notify();
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread server = new Thread(ReenteredLocks::serve);
        server.setDaemon(true);
        server.start();
        long sum = 0;
        int stillHeld = 0;
        for (int turn = 0; turn < 200_000; turn++) {
            Object first = new Object();
            Object second = new Object();
            try {
                sum += enter(first, second, turn % 9, turn);
            } catch (IllegalStateException e) {
                sum--;
            }
            stillHeld += Thread.holdsLock(first) || Thread.holdsLock(second) ? 1 : 0;
        }
        System.out.println(sum + " " + taken + " " + stillHeld);
    }
}
