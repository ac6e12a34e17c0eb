// A server with 1 GiB of sessions, which expire in the order of their last use. Requests are due at a fixed rate,
// and each is timed from when it was due, so a stall counts against all that queue up behind it.
// options: -Xmx3g
// with: Stalls.java
// timeout: 240
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

public class TimedRequests {
    static final int WORKERS = 4;
    static final int SESSIONS_PER_WORKER = 150_000;
    static final int REQUESTS_PER_WORKER = 300_000;
    static final long NANOS_BETWEEN_REQUESTS = 50_000;

    record Item(String name, int cents) {}

    static final class Session {
        final Map<String, String> attributes = new HashMap<>();
        final ArrayDeque<Item> basket = new ArrayDeque<>();
        final byte[] token = new byte[400];

        Session(int user) {
            for (int i = 0; i < 6; i++) {
                attributes.put("attribute-" + i, "value of user " + user);
            }
        }
    }

    static final class Worker {
        final SplittableRandom random;
        final Map<Integer, Session> sessions = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Integer, Session> eldest) { return size() > SESSIONS_PER_WORKER; }
        };
        long sentBytes;

        Worker(int seed) {
            random = new SplittableRandom(seed);
            IntStream.range(0, SESSIONS_PER_WORKER).forEach(user -> sessions.put(user, new Session(user)));
        }

        /** Now and then the answer is a download. */
        byte[] answer(int number) {
            Session session = sessions.computeIfAbsent(random.nextInt(4 * SESSIONS_PER_WORKER), Session::new);
            session.basket.add(new Item("item " + number, random.nextInt(10_000)));
            if (session.basket.size() > 4) {
                session.basket.remove();
            }
            StringBuilder page = new StringBuilder();
            session.attributes.forEach((name, value) -> page.append("<dt>" + name + "</dt><dd>" + value + "</dd>"));
            session.basket.forEach(item -> page.append("<li>" + item.name() + ": " + item.cents() + "</li>"));
            return number % 20_000 == 0 ? new byte[8 << 20] : page.toString().getBytes();
        }

        void serve(long startNanos, Stalls stalls) {
            for (int number = 1; number <= REQUESTS_PER_WORKER; number++) {
                long due = startNanos + number * NANOS_BETWEEN_REQUESTS;
                while (System.nanoTime() < due) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                sentBytes += answer(number).length;
                stalls.add(System.nanoTime() - due);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        var workers = IntStream.range(0, WORKERS).mapToObj(Worker::new).toList();
        for (int number = 1; number < 200_000; number++) {
            workers.get(number % WORKERS).answer(number);
        }
        Stalls stalls = new Stalls();
        long startNanos = System.nanoTime();
        var threads = workers.stream().map(worker -> new Thread(() -> worker.serve(startNanos, stalls))).toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        stalls.print();
        System.out.println("sent " + workers.stream().mapToLong(worker -> worker.sentBytes).sum());
    }
}
