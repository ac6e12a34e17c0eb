// Relative and absolute accesses of heap and direct buffers.
// options: -Xmx512m

import java.nio.ByteBuffer;

public class Buffers {
    static final ByteBuffer HEAP = ByteBuffer.allocate(4096);
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(4096);

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 50_000; i++) {
            ByteBuffer buffer = i % 2 == 0 ? HEAP : DIRECT;
            for (buffer.clear(); buffer.remaining() >= 12; ) {
                buffer.putLong(i).putInt(i);
            }
            sum += buffer.getInt(8);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, Buffers::work);
    }
}
