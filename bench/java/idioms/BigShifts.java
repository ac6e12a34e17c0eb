// Shifts and sums of big integers.
// options: -Xmx512m

import java.math.BigInteger;
import java.util.Random;

public class BigShifts {
    static final BigInteger NUMBER = new BigInteger(8000, new Random(1));

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 150_000; i++) {
            sum += NUMBER.shiftLeft(1 + i % 31).add(NUMBER).shiftRight(7).intValue();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, BigShifts::work);
    }
}
