// A StackOverflowError inside a lock of the library must not leave it taken with no owner (JEP 270).
// options: -XX:-PrintWarnings
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;

public class LocksAtStackOverflow {
    static final ReentrantLock[] LOCKS = new ReentrantLock[60];
    static int next;

    // Each of the deepest frames tries a lock of its own.
    static void dive() {
        try {
            dive();
        } catch (StackOverflowError expected) {
            // This is the deepest.
        }
        if (next == LOCKS.length) return;
        ReentrantLock lock = LOCKS[next++];
        try {
            lock.lock();
            lock.unlock();
        } catch (StackOverflowError expected) {
            // The lock is free, or this thread's.
        }
    }

    public static void main(String[] args) throws Exception {
        ReentrantLock first = new ReentrantLock();
        first.lock();
        first.unlock();
        int ownerless = 0;
        for (int round = 0; round < 500; round++) {
            Arrays.setAll(LOCKS, index -> new ReentrantLock());
            next = 0;
            Thread diver = new Thread(null, LocksAtStackOverflow::dive, "diver", 256 << 10);
            diver.start();
            diver.join();
            for (ReentrantLock lock : LOCKS) {
                if (lock.isLocked() && lock.toString().contains("Unlocked")) ownerless++;
            }
        }
        System.out.println("taken, with no owner: " + ownerless);
    }
}
