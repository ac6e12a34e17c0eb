// Signs and finiteness of doubles.
// options: -Xmx512m

import java.util.Random;

public class FloatClasses {
    static final double[] VALUES = new Random(1).doubles(1024, -1, 1).toArray();

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            for (double value : VALUES) {
                sum += Double.isFinite(value) && !Double.isInfinite(value * i) ? (long) Math.signum(value) : 2;
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, FloatClasses::work);
    }
}
