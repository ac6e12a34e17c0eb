// Reading and setting thread-local variables.
// options: -Xmx512m

public class ThreadLocals {
    static final ThreadLocal<int[]> COUNTS = ThreadLocal.withInitial(() -> new int[1]);
    static final ThreadLocal<String> NAMES = new ThreadLocal<>();

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 10_000_000; i++) {
            sum += ++COUNTS.get()[0] & 1;
            NAMES.set("name");
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, ThreadLocals::work);
    }
}
