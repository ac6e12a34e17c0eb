// Unsigned division and comparison, and high products.
// jdk: 21
// options: -Xmx512m

public class UnsignedMath {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 8_000_000; i++) {
            long wide = i * 0x9E3779B97F4A7C15L;
            sum += Long.divideUnsigned(wide, i | 1) + Integer.remainderUnsigned((int) wide, i | 1);
            sum += Long.compareUnsigned(wide, sum) + Math.unsignedMultiplyHigh(wide, wide);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, UnsignedMath::work);
    }
}
