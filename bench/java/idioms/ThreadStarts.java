// Starting and joining platform threads.
// options: -Xmx512m

public class ThreadStarts {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 600; i++) {
            Thread thread = new Thread(() -> {});
            thread.start();
            thread.join();
            sum++;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, ThreadStarts::work);
    }
}
