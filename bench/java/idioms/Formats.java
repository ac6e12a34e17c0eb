// String.format of a few values.
// options: -Xmx512m

public class Formats {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            sum += String.format("%s has %d of %5.2f", "it", i, i / 8.0).length();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, Formats::work);
    }
}
