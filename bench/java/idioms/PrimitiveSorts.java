// Sorting ints and doubles.
// options: -Xmx512m

import java.util.Arrays;
import java.util.Random;

public class PrimitiveSorts {
    static final int[] INTS = new Random(1).ints(20_000).toArray();
    static final double[] DOUBLES = new Random(2).doubles(20_000).toArray();

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 40; i++) {
            int[] ints = INTS.clone();
            double[] doubles = DOUBLES.clone();
            Arrays.sort(ints);
            Arrays.sort(doubles);
            sum += ints[i] + (long) (doubles[i] * 1000);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, PrimitiveSorts::work);
    }
}
