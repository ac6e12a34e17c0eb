// Arrays.sort in compiled code, for each kind of number: seeded, with few values, nearly in order, and in part.
// jdk: 25
// options: -Xbatch

import java.util.Arrays;
import java.util.Random;

public class SortedPrimitives {
    static final Random RANDOM = new Random(9);
    static final double[] EDGES = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Double.MAX_VALUE};

    static long valueAt(int index, int shape) {
        return switch (shape) {
            case 0 -> RANDOM.nextLong();
            case 1 -> RANDOM.nextInt(4);
            case 2 -> index + RANDOM.nextInt(20);
            case 3 -> RANDOM.nextBoolean() ? Long.MIN_VALUE : RANDOM.nextInt(100) - 50;
            default -> -index % 37;
        };
    }

    public static void main(String[] args) {
        long[] hashes = new long[4];
        for (int turn = 0; turn < 6000; turn++) {
            int shape = turn % 5;
            long[] longs = new long[turn % 500 < 5 ? 20_000 : turn % 700];
            Arrays.setAll(longs, index -> valueAt(index, shape));
            int[] ints = Arrays.stream(longs).mapToInt(value -> (int) (value ^ value >> 32)).toArray();
            double[] doubles =
                    Arrays.stream(longs).mapToDouble(value -> value % 11 == 3 ? EDGES[RANDOM.nextInt(5)] : value).toArray();
            float[] floats = new float[longs.length];
            for (int index = 0; index < floats.length; index++) {
                floats[index] = (float) doubles[index];
            }
            int from = longs.length / 9;
            int to = longs.length - from / 2;
            Arrays.sort(ints, from, to);
            Arrays.sort(longs, from, to);
            Arrays.sort(floats, from, to);
            Arrays.sort(doubles, from, to);
            hashes[0] = hashes[0] * 31 + Arrays.hashCode(ints);
            hashes[1] = hashes[1] * 31 + Arrays.hashCode(longs);
            hashes[2] = hashes[2] * 31 + Arrays.hashCode(floats);
            hashes[3] = hashes[3] * 31 + Arrays.hashCode(doubles);
        }
        System.out.println(Arrays.toString(hashes));
    }
}
