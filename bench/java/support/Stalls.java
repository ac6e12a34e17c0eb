import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** Collects delays, and prints their tail in the form that `./dev memory stalls` reads. */
final class Stalls {
    private final long startNanos = System.nanoTime();
    private final int[] micros = new int[4_000_000];
    private int count;

    /** With a thread that ticks each millisecond, and records how late it wakes. */
    static Stalls ofTicker() {
        Stalls stalls = new Stalls();
        Thread ticker = new Thread(() -> {
            while (true) {
                long due = System.nanoTime() + 1_000_000;
                LockSupport.parkNanos(1_000_000);
                stalls.add(System.nanoTime() - due);
            }
        });
        ticker.setDaemon(true);
        ticker.start();
        return stalls;
    }

    synchronized void add(long nanos) {
        if (count < micros.length) {
            micros[count++] = (int) Math.max(0, nanos / 1000);
        }
    }

    synchronized void print() {
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        Arrays.sort(micros, 0, count);
        System.err.printf("longest-ms %.1f p99.9-ms %.1f p99-ms %.1f wall-s %.1f%n", micros[count - 1] / 1e3,
            micros[(int) (count * 0.999)] / 1e3, micros[(int) (count * 0.99)] / 1e3, seconds);
    }
}
