// Filling and comparing arrays of primitives.
// options: -Xmx512m

import java.util.Arrays;

public class PrimitiveFills {
    static final char[] LEFT = new char[2000];
    static final char[] RIGHT = new char[2000];

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            Arrays.fill(LEFT, (char) i);
            Arrays.fill(RIGHT, (char) (i | 1));
            sum += Arrays.equals(LEFT, RIGHT) ? 1 : 0;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, PrimitiveFills::work);
    }
}
