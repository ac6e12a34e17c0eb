// The library names the frames that pin a virtual thread. It threw into the program, for want of live frames.
// jdk: 21
// jdk-max: 21
// options: -Djdk.tracePinnedThreads=short
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

public class PinnedThreadTraces {
    static final Object OUTER = new Object();
    static final Object INNER = new Object();

    static synchronized void nap(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void holdTwo() {
        synchronized (OUTER) {
            synchronized (INNER) {
                nap(20);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        PrintStream out = System.out;
        ByteArrayOutputStream trace = new ByteArrayOutputStream();
        System.setOut(new PrintStream(trace, true));
        Thread.ofVirtual().start(PinnedThreadTraces::holdTwo).join();
        trace.toString().lines().filter(line -> line.contains("<=="))
                .forEach(line -> out.println(line.strip().replaceAll("\\(.*\\)", "")));
    }
}
