// Atomic updates of bytes and shorts.
// options: -Xmx512m

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

public class SmallAtomics {
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    static final VarHandle SHORTS = MethodHandles.arrayElementVarHandle(short[].class);

    static long work() throws Exception {
        byte[] bytes = new byte[256];
        short[] shorts = new short[256];
        long sum = 0;
        for (int i = 0; i < 3_000_000; i++) {
            byte flag = (byte) BYTES.getAndAdd(bytes, i & 255, (byte) 1);
            sum += BYTES.compareAndSet(bytes, i * 7 & 255, flag, (byte) i) ? 1 : 0;
            short mark = (short) SHORTS.getAndSet(shorts, i & 255, (short) i);
            sum += (short) SHORTS.compareAndExchange(shorts, i * 7 & 255, mark, (short) 0) & 0xff;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, SmallAtomics::work);
    }
}
