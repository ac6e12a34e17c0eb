// The limit on an exception's frames does not hold for Thread.getAllStackTraces, and exceptions can do without.
// options: -XX:MaxJavaStackTraceDepth=100 -XX:-StackTraceInThrowable
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

public class WholeStackTraces {
    static volatile boolean isAtBottom;

    static void descend(int depth) {
        if (depth > 1) descend(depth - 1);
        isAtBottom = true;
        while (true) LockSupport.park();
    }

    public static void main(String[] args) throws Exception {
        Thread deep = new Thread(() -> descend(1500));
        deep.setDaemon(true);
        deep.start();
        while (!isAtBottom) Thread.sleep(1);
        StackTraceElement[] frames = Thread.getAllStackTraces().get(deep);
        System.out.println(Arrays.stream(frames).filter(frame -> frame.getMethodName().equals("descend")).count());
        System.out.println(new Error().getStackTrace().length);
    }
}
