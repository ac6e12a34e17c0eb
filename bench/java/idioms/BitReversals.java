// Reversing bits and bytes over an array.
// options: -Xmx512m

import java.util.Random;

public class BitReversals {
    static final int[] WORDS = new Random(1).ints(2048).toArray();

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            for (int at = 0; at < WORDS.length; at++) {
                sum += Integer.reverse(WORDS[at]) + Short.reverseBytes((short) WORDS[at]) + Long.reverse(WORDS[at]);
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, BitReversals::work);
    }
}
