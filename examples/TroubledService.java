import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** A service with a leak, a hot spot and a deadlock, for docs/diagnosis.md. It runs until it is stopped. */
public class TroubledService {
    record Session(long id, byte[] cart) {}

    static final Map<Long, Session> sessions = new ConcurrentHashMap<>();
    static final Lock stock = new ReentrantLock();
    static final Object ledger = new Object();

    static long digest(long state, int input) {
        return (state * 31 + input) % 1_000_000_007L / (input | 1) + state % (input + 3);
    }

    static long sign(long id) {
        long state = id;
        for (int round = 0; round < 200_000; round++) {
            state = digest(state, round);
        }
        return state;
    }

    static void serve() {
        for (long id = 0; ; id++) {
            sessions.put(id, new Session(sign(id), new byte[1024]));
        }
    }

    static void meet(CountDownLatch both) {
        both.countDown();
        try {
            both.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void restock(CountDownLatch both) {
        stock.lock();
        meet(both);
        synchronized (ledger) {
            stock.unlock();
        }
    }

    static void audit(CountDownLatch both) {
        synchronized (ledger) {
            meet(both);
            stock.lock();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        CountDownLatch both = new CountDownLatch(2);
        new Thread(() -> restock(both), "restock").start();
        new Thread(() -> audit(both), "audit").start();
        new Thread(TroubledService::serve, "server").start();
        while (sessions.size() < 10) {
            Thread.sleep(10);
        }
        System.out.println("ready");
    }
}
