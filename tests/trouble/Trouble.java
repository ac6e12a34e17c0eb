import java.lang.reflect.Field;
import java.util.concurrent.locks.LockSupport;
import sun.misc.Unsafe;

/** Gets into the trouble that its argument names, and then does some work that is worth compiling. */
public class Trouble {
    static Object garbage;

    public static void main(String[] args) throws Exception {
        switch (args.length > 0 ? args[0] : "") {
            case "threads" -> exhaustThreads();
            case "library" -> garbage = String.format("%5d %s", 1, "a b".replaceAll("\\s+", "-"));
            case "crash" -> writeToNowhere();
            default -> { }
        }
        long sum = 0;
        for (int round = 0; round < 20_000; round++) {
            sum = small(sum + round);
            garbage = new long[500];
        }
        System.out.println(sum);
    }

    static long small(long value) { return value * 31 + (value >>> 7); }

    /** Leaves too little address space for any stack as large as the compiler's. */
    static void exhaustThreads() {
        String message = null;
        for (long stackBytes = 1L << 32; stackBytes >= 1 << 22; stackBytes /= 2) {
            try {
                while (true) {
                    Thread thread = new Thread(null, Trouble::parkForever, "filler", stackBytes);
                    thread.setDaemon(true);
                    thread.start();
                }
            } catch (OutOfMemoryError e) {
                message = e.getMessage();
            }
        }
        System.err.println(message);
    }

    static void parkForever() {
        while (true) {
            LockSupport.park();
        }
    }

    static void writeToNowhere() throws ReflectiveOperationException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((Unsafe) field.get(null)).setMemory(8, 64, (byte) 1);
    }
}
