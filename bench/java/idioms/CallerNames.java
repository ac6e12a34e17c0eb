// The calling method, by a StackWalker.
// options: -Xmx512m

public class CallerNames {
    static final StackWalker WALKER = StackWalker.getInstance();

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 50_000; i++) {
            sum += WALKER.walk(frames -> frames.findFirst()).orElseThrow().getMethodName().length();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, CallerNames::work);
    }
}
