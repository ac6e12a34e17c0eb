// The time of day, and dates.
// options: -Xmx512m

import java.time.Instant;
import java.time.LocalDate;

public class Clocks {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 400_000; i++) {
            sum += Instant.now().isAfter(Instant.EPOCH) ? LocalDate.ofEpochDay(i).plusMonths(1).getDayOfYear() : 0;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, Clocks::work);
    }
}
