// Arguments of every type, more than there are registers for, and results of every type, cross between
// interpreted and compiled code in both directions, with collections and exceptions on the way.
// options: -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=exclude,CallsBetweenTiers::interpreted*
// javac: -XDstringConcat=inline
public class CallsBetweenTiers {
    static final int ROUNDS = 40_000;

    static double interpreted(int depth, byte b, double d0, long l0, Object o0, float f0, char c, double d1,
            double d2, short s, boolean z, long l1, float f1, double d3, double d4, int i0, int i1, double d5,
            Object o1, double d6, int i2, float f2, long l2, Object o2) {
        if (depth == 0) {
            if (i0 % 10_000 == 0) {
                System.gc();
            }
            if (i0 % 1000 == 1) {
                throw new IllegalStateException();
            }
            return b + 2 * d0 + 3 * l0 + 5 * f0 + 7 * c + 11 * d1 + 13 * d2 + 17 * s + (z ? 19 : 0) + 23 * l1
                    + 29 * f1 + 31 * d3 + 37 * d4 + 41 * i0 + 43 * i1 + 47 * d5 + 53 * d6 + 59 * i2 + 61 * f2
                    + 67 * l2 + 71 * o0.hashCode() + 73 * o1.hashCode() + 79 * o2.hashCode();
        }
        return compiled(depth - 1, b, d6, l2, o2, f2, c, d0, d1, s, !z, l0, f0, d2, d3, i0, i2, d4, o0, d5, i1, f1,
                l1, o1) + o2.hashCode();
    }

    static double compiled(int depth, byte b, double d0, long l0, Object o0, float f0, char c, double d1,
            double d2, short s, boolean z, long l1, float f1, double d3, double d4, int i0, int i1, double d5,
            Object o1, double d6, int i2, float f2, long l2, Object o2) {
        try {
            return interpreted(depth, b, d1, l1, o1, f1, c, d0, d3, s, z, l0, f0, d2, d5, i0, i1, d4, o0, d6, i2,
                    f2, l2, o2) - o2.hashCode();
        } catch (IllegalStateException e) {
            if (depth == 0) {
                throw e;
            }
            return o1.hashCode() + d6 + l2;
        }
    }

    static float interpretedFloat(int i) { return i * 0.5f; }

    static long interpretedLong(int i) { return (long) -i << 33; }

    static byte interpretedByte(int i) { return (byte) i; }

    static char interpretedChar(int i) { return (char) -i; }

    static String interpretedString(int i) { return Integer.toString(i); }

    static long results(int i) {
        return (long) interpretedFloat(i) + interpretedLong(i) + interpretedByte(i) + interpretedChar(i)
                + interpretedString(i).length();
    }

    public static void main(String[] args) {
        double sum = 0;
        long results = 0;
        for (int i = 0; i < ROUNDS; i++) {
            sum += compiled(2, (byte) i, i * 0.25, -3L * i, 1000 + i, i * 0.5f, (char) -i, 1.5, -2.5, (short) -i,
                    i % 3 == 0, 1L << 34, 3.5f, 4.5, 5.5, i, -i, 6.5, 2000L + i, 7.5, 8, 9.5f, 10, 3000 + i);
            results += results(i);
        }
        System.out.println("arguments " + sum);
        System.out.println("results " + results);
    }
}
