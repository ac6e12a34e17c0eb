// Every half float there and back, the floats on either side of each, and compress and expand of seeded bits.
// jdk: 21
// options: -Xbatch

import java.util.Random;

public class HalvesAndBitMasks {
    static int toHalf(float value) {
        short half = Float.floatToFloat16(value);
        return (half & 0x7fff) > 0x7c00 ? 0x7e00 : half;
    }

    static long around(short half) {
        float value = Float.float16ToFloat(half);
        float midpoint = value / 2 + Float.float16ToFloat((short) (half + 1)) / 2;
        return Float.floatToIntBits(value) + 3L * toHalf(value) + 5L * toHalf(midpoint) + 7L * toHalf(value * 3)
                + 11L * toHalf(Math.nextUp(midpoint)) + 13L * toHalf(Math.nextDown(midpoint));
    }

    static long moved(long bits, long mask) {
        return Long.compress(bits, mask) + 3 * Long.expand(bits, mask) + 5L * Integer.compress((int) bits, (int) mask)
                + 7L * Integer.expand((int) bits, (int) mask);
    }

    public static void main(String[] args) {
        for (int round = 0; round < 3; round++) {
            Random random = new Random(16);
            long halves = 0;
            long bits = 0;
            for (int half = 0; half < 1 << 16; half++) {
                halves = halves * 31 + around((short) half);
                bits = bits * 31 + moved(random.nextLong(), half < 2 ? -half : random.nextLong() >> half);
            }
            System.out.println(halves + " " + bits);
        }
    }
}
