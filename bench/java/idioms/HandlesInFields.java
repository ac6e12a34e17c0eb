// A VarHandle and a MethodHandle that are no constants.
// options: -Xmx512m

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

public class HandlesInFields {
    static final byte[] BYTES = new byte[64];
    static VarHandle view = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static MethodHandle larger;

    static long work() throws Throwable {
        larger = MethodHandles.lookup().findStatic(Math.class, "max", MethodType.methodType(int.class, int.class, int.class));
        long sum = 0;
        for (int i = 0; i < 5_000_000; i++) {
            view.set(BYTES, i & 31, i);
            sum += (int) view.get(BYTES, 0) + (int) larger.invokeExact(i, 7);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, () -> {
            try {
                return work();
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        });
    }
}
