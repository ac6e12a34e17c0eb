// Copies of arrays, of sizes on both sides of an allocation buffer, in memory that earlier arrays have filled.
// options: -Xmn2m

import java.util.Arrays;

public class UnzeroedCopies {
    static long sum(long[] values) {
        long sum = 0;
        for (long value : values) {
            sum = sum * 31 + value;
        }
        return sum;
    }

    static long copy(long[] longs, byte[] bytes, int length) {
        long sum = sum(Arrays.copyOf(longs, length)) + sum(longs.clone());
        return sum + Arrays.hashCode(Arrays.copyOfRange(bytes, bytes.length / 3, bytes.length / 3 + length));
    }

    static String attempt(byte[] bytes, int from, int to) {
        try {
            return Arrays.toString(Arrays.copyOfRange(bytes, from, to));
        } catch (RuntimeException e) {
            return e.getClass().getName();
        }
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int turn = 0; turn < 3000; turn++) {
            long[] longs = new long[turn * 37 % 5000];
            byte[] bytes = new byte[turn * 101 % 30_000];
            Arrays.fill(longs, -1);
            Arrays.fill(bytes, (byte) -1);
            sum = sum * 7 + copy(longs, bytes, turn * 53 % 9000);
        }
        System.out.println(sum);
        for (int[] range : new int[][] {{0, 0}, {2, 4}, {3, 3}, {-1, 2}, {2, 1}, {1, Integer.MIN_VALUE + 5}}) {
            System.out.println(attempt(new byte[] {1, 2, 3}, range[0], range[1]));
        }
    }
}
