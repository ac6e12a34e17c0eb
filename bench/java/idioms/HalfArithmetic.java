// Fused products and square roots of half floats.
// jdk: 25
// options: -Xmx512m --add-modules=jdk.incubator.vector
// javac: --add-modules=jdk.incubator.vector

import jdk.incubator.vector.Float16;

public class HalfArithmetic {
    static long work() throws Exception {
        Float16 half = Float16.valueOf(0.5f);
        long sum = 0;
        for (int i = 0; i < 3_000_000; i++) {
            Float16 value = Float16.valueOf(i & 1023);
            sum += Float16.float16ToRawShortBits(Float16.sqrt(Float16.fma(value, half, value)));
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, HalfArithmetic::work);
    }
}
