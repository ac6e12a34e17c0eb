import java.io.InputStream;

// What the tests of JVMTI look at.
public class Profiled {
    static final class Node {
        final int number;
        final Node next;

        Node(int number, Node next) {
            this.number = number;
            this.next = next;
        }
    }

    static final Object LOCK = new Object();
    static Node list;
    static Object garbage;

    static void makeList() { list = new Node(1, new Node(2, new Node(3, null))); }

    static void dropTail() { list = new Node(4, null); }

    static void allocate(int count) {
        for (int i = 0; i < count; i++) {
            garbage = new long[126];
        }
    }

    static Thread startBlocked() {
        Thread thread = new Thread(Profiled::enterAndWait, "blocked");
        thread.start();
        while (thread.getState() != Thread.State.BLOCKED) {
            Thread.yield();
        }
        return thread;
    }

    static void enterAndWait() {
        synchronized (LOCK) {
            try {
                LOCK.wait(1);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    static int hot(int n) { return n * 31 + 7; }

    // Calls in each tier, allocation, exceptions, locks, native methods and collections.
    static int churn() {
        int sum = fibonacci(18);
        for (int i = 0; i < 200; i++) {
            try {
                synchronized (LOCK) {
                    sum += Integer.parseInt(i % 20 == 0 ? "x" : "" + i) + new Object().hashCode();
                }
            } catch (NumberFormatException e) {
                allocate(200);
            }
        }
        return sum;
    }

    static Class<?> defineCopy() throws Exception {
        try (InputStream file = Profiled.class.getResourceAsStream("Profiled$Node.class")) {
            byte[] bytes = file.readAllBytes();
            return new ClassLoader(null) {
                final Class<?> copy = defineClass(null, bytes, 0, bytes.length);
            }.copy;
        }
    }
}
