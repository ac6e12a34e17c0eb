// Binding and reading a scoped value.
// jdk: 25
// options: -Xmx512m

public class ScopedValues {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 1_500_000; i++) {
            sum += ScopedValue.where(DEPTH, i & 63).call(() -> DEPTH.get() + DEPTH.get());
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, ScopedValues::work);
    }
}
