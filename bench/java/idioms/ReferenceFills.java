// Arrays.fill of references.
// options: -Xmx512m

import java.util.Arrays;

public class ReferenceFills {
    static final Object[] SLOTS = new Object[1024];

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            Arrays.fill(SLOTS, i % 2 == 0 ? "even" : null);
            sum += SLOTS[i & 1023] == null ? 0 : 1;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, ReferenceFills::work);
    }
}
