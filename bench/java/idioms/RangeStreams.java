// A stream over a range of ints.
// options: -Xmx512m

import java.util.stream.IntStream;

public class RangeStreams {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            sum += IntStream.range(0, 1000).filter(value -> value % 3 == 0).mapToLong(value -> value * 7L).sum();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, RangeStreams::work);
    }
}
