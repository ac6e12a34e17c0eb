// Each kind of access to a mapped file that has been cut short throws InternalError, cold or hot, and the process
// lives. Compiled code may throw it at its next poll. The expected output is jkiln's, since HotSpot throws later.
// options: -Xbatch
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import java.util.zip.CRC32;

public class TruncatedMapping {
    static final int BYTES = 512;
    static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    static final int[] TABLE = new int[256];
    static final byte[] ARRAY = new byte[BYTES];
    static long sink;

    static void sum(ByteBuffer buffer) {
        int sum = 0;
        for (int index = 0; index < BYTES; index++) sum += buffer.get(index);
        sink += sum;
    }

    static void fill(ByteBuffer buffer) {
        for (int index = 0; index < BYTES; index += 8) buffer.putLong(index, index);
    }

    static String outcomeOf(Consumer<ByteBuffer> access, ByteBuffer buffer) throws InterruptedException {
        try {
            access.accept(buffer);
            Thread.sleep(1);
            return "no error";
        } catch (InternalError expected) {
            return "InternalError";
        }
    }

    static void check(String kind, Consumer<ByteBuffer> access, ByteBuffer whole, ByteBuffer cut) throws Exception {
        String cold = outcomeOf(access, cut);
        for (int turn = 0; turn < 3000; turn++) access.accept(whole);
        System.out.println(kind + ": " + cold + ", " + outcomeOf(access, cut) + ", " + outcomeOf(access, whole));
    }

    public static void main(String[] args) throws Exception {
        try (FileChannel file = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ,
                                                 StandardOpenOption.WRITE)) {
            MappedByteBuffer whole = file.map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
            MappedByteBuffer cut = file.map(FileChannel.MapMode.READ_WRITE, 1 << 20, BYTES);
            file.truncate(BYTES);
            check("a byte as an index", buffer -> TABLE[buffer.get(7) & 0xff]++, whole, cut);
            check("a double", buffer -> sink += (long) buffer.getDouble(8), whole, cut);
            check("a store", buffer -> buffer.putShort(2, (short) 1), whole, cut);
            check("an atomic update", buffer -> sink += (int) INTS.getAndAdd(buffer, 4, 1), whole, cut);
            check("a loop that reads", TruncatedMapping::sum, whole, cut);
            check("a loop that writes", TruncatedMapping::fill, whole, cut);
            check("a copy from it", buffer -> buffer.get(0, ARRAY), whole, cut);
            check("a copy to it", buffer -> buffer.put(0, ARRAY), whole, cut);
            check("a copy that swaps", buffer -> buffer.asIntBuffer().get(new int[64]), whole, cut);
            check("a comparison", buffer -> sink += buffer.mismatch(ByteBuffer.wrap(ARRAY)), whole, cut);
            check("a checksum", buffer -> new CRC32().update(buffer.duplicate()), whole, cut);
        }
    }
}
