// Notifying a monitor that nobody waits on.
// options: -Xmx512m

public class IdleNotifies {
    static final Object LOCK = new Object();

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 5_000_000; i++) {
            synchronized (LOCK) {
                sum += i;
                LOCK.notifyAll();
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, IdleNotifies::work);
    }
}
