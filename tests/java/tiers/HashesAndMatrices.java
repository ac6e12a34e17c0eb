// The hashes of arrays and strings, text that is only partly ASCII or Latin-1, and arrays of two dimensions, as
// compiled code has them.
// options: -Xbatch

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

public class HashesAndMatrices {
    static long hashes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        char[] chars = new char[length];
        Arrays.fill(chars, 'a');
        if (length > 0) {
            chars[random.nextInt(length)] = (char) random.nextInt(1 << random.nextInt(16));
        }
        String text = new String(chars);
        byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
        return (long) Arrays.hashCode(bytes) + Arrays.hashCode(chars) + Arrays.hashCode(random.ints(length).toArray())
                + new String(bytes, StandardCharsets.ISO_8859_1).hashCode() + text.hashCode()
                + Arrays.hashCode(encoded) + new String(encoded, StandardCharsets.UTF_8).hashCode();
    }

    static int hashOf(int[] array) {
        return Arrays.hashCode(array);
    }

    static long matrices(int columns) {
        long[][] numbers = new long[3][columns];
        String[][][] partial = new String[2][columns][];
        int[][] empty = new int[0][columns];
        if (columns > 0) {
            numbers[1][columns - 1] = columns;
        }
        return Arrays.deepHashCode(numbers) + Arrays.deepHashCode(partial) + empty.length;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        long sum = 0;
        for (int round = 0; round < 20_000; round++) {
            sum = sum * 31 + hashes(random, round % 100 == 0 ? 300 : round % 20) + matrices(round % 5)
                    + hashOf(new int[round % 3]);
        }
        System.out.println(sum + " " + hashOf(null));
        try {
            matrices(-2);
        } catch (NegativeArraySizeException e) {
            System.out.println(e.getMessage());
        }
    }
}
