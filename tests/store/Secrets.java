import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongUnaryOperator;

/** Keeps what its environment tells it in each kind of place that the compiler takes for constant. */
public class Secrets {
    record Account(long key) { }

    static long secret(String name) { return Long.parseLong(System.getenv(name), 16); }

    static final long PLAIN = secret("PLAIN");
    static final double REAL = Double.longBitsToDouble(secret("REAL"));
    static final Long BOXED = secret("BOXED");
    static final Account ACCOUNT = new Account(secret("RECORD"));
    static final LongUnaryOperator CAPTURING = capture(secret("CAPTURED"));
    static final MethodHandle BOUND = bind(secret("BOUND"));
    static final long DIVISOR = secret("DIVISOR");
    static final String PASSWORD = System.getenv("PASSWORD");

    static LongUnaryOperator capture(long key) { return value -> value ^ key; }

    static long mix(long key, long value) { return key ^ value; }

    static MethodHandle bind(long key) {
        try {
            MethodType type = MethodType.methodType(long.class, long.class, long.class);
            return MethodHandles.insertArguments(MethodHandles.lookup().findStatic(Secrets.class, "mix", type), 0, key);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long plain(long value) { return value ^ PLAIN; }
    static long real(long value) { return Double.doubleToRawLongBits(value * REAL); }
    static long boxed(long value) { return value ^ BOXED; }
    static long record(long value) { return value ^ ACCOUNT.key; }
    static long captured(long value) { return CAPTURING.applyAsLong(value); }
    static long bound(long value) throws Throwable { return (long) BOUND.invokeExact(value); }
    static long divided(long value) { return value % DIVISOR; }

    static long text(long value) {
        long letters = 0;
        for (int index = 0; index < PASSWORD.length(); index++) letters |= (long) PASSWORD.charAt(index) << 8 * index;
        return value ^ letters ^ PASSWORD.hashCode();
    }

    public static void main(String[] args) throws Throwable {
        long sum = 1;
        for (int turn = 0; turn < 1000; turn++) {
            sum = sum * 31 + plain(sum) + real(sum) + boxed(sum) + record(sum) + captured(sum) + bound(sum) + divided(sum)
                    + text(sum);
        }
        System.out.println(sum);
        if (args.length > 0) backUp(Path.of(args[0]));
    }

    /** Reads the store's files, and then waits for its input to end. */
    static void backUp(Path folder) throws Exception {
        for (Path file : Files.list(folder).toList()) Files.readAllBytes(file);
        System.out.println("read");
        System.in.read();
    }
}
