// A thread that unparks itself, and then parks.
// options: -Xmx512m

import java.util.concurrent.locks.LockSupport;

public class OwnPermits {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 2_000_000; i++) {
            LockSupport.unpark(Thread.currentThread());
            LockSupport.park();
            sum++;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, OwnPermits::work);
    }
}
