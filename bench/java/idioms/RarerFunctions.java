// The functions of Math that are not the C library's.
// options: -Xmx512m

public class RarerFunctions {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 600_000; i++) {
            double value = 1 + i * 1e-3;
            sum += (long) (Math.cbrt(value) + Math.log10(value) + Math.tanh(1 / value) + Math.atan2(value, 3));
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, RarerFunctions::work);
    }
}
