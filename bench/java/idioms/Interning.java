// String.intern of names that are mostly known.
// options: -Xmx512m

public class Interning {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 600_000; i++) {
            sum += ("name" + (i & 1023)).intern().length();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, Interning::work);
    }
}
