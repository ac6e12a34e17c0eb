// Prices as BigDecimals.
// options: -Xmx512m

import java.math.BigDecimal;
import java.math.RoundingMode;

public class Decimals {
    static final BigDecimal RATE = new BigDecimal("1.19");

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 2_000_000; i++) {
            sum += BigDecimal.valueOf(i, 2).multiply(RATE).setScale(2, RoundingMode.HALF_EVEN).intValue();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, Decimals::work);
    }
}
