// Unsigned division, comparison and high products, of seeded numbers and the edges, and by zero in hot code.
// jdk: 21
// options: -Xbatch

import java.util.Random;

public class UnsignedArithmetic {
    static final long[] EDGES = {1, -1, 2, Long.MIN_VALUE, Long.MAX_VALUE, Integer.MIN_VALUE + 1L, Integer.MAX_VALUE};

    static long ofLongs(long a, long b) {
        return Long.divideUnsigned(a, b) + 3 * Long.remainderUnsigned(a, b) + 5L * Long.compareUnsigned(a, b)
                + 7 * Math.unsignedMultiplyHigh(a, b) + Long.divideUnsigned(a, 10) + Long.remainderUnsigned(a, -3);
    }

    static long ofInts(int a, int b) {
        return Integer.divideUnsigned(a, b) + 3L * Integer.remainderUnsigned(a, b) + 5L * Integer.compareUnsigned(a, b);
    }

    static long operand(Random random) {
        return random.nextInt(4) == 0 ? EDGES[random.nextInt(EDGES.length)] : random.nextLong() >> random.nextInt(56);
    }

    public static void main(String[] args) {
        Random random = new Random(5);
        for (int round = 0; round < 4; round++) {
            long sum = 0;
            int failures = 0;
            for (int turn = 0; turn < 300_000; turn++) {
                long a = operand(random);
                long b = round >= 2 && turn % 1000 == 0 ? 0 : operand(random);
                try {
                    sum = sum * 31 + ofLongs(a, b) + ofInts((int) a, (int) b | 2);
                } catch (ArithmeticException e) {
                    failures++;
                }
            }
            System.out.println(sum + " " + failures);
        }
    }
}
