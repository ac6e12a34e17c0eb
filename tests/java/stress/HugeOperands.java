// Bulk operations on more than a leaf may take at once give the same results as on little, before and after
// compiled code has met such an operand.
// options: -Xmx1g -Xbatch
// timeout: 120
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

public class HugeOperands {
    static long sumOf(Checksum checksum, byte[] bytes) {
        checksum.update(bytes);
        return checksum.getValue();
    }

    static long[] resultsFor(byte[] bytes, ByteBuffer direct) {
        int length = bytes.length;
        byte[] copy = bytes.clone();
        System.arraycopy(copy, 0, copy, 3, length - 3);
        int movedUp = Arrays.hashCode(copy);
        System.arraycopy(copy, 3, copy, 0, length - 3);
        direct.put(0, bytes).get(1, copy, 0, length - 1);
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        Object[] references = new Object[length / 3];
        references[references.length - 1] = text;
        return new long[] {
            movedUp, Arrays.hashCode(copy), Arrays.mismatch(bytes, Arrays.copyOf(bytes, length - 1)), text.hashCode(),
            text.indexOf('~'), text.indexOf("~~"), text.compareTo(text.substring(0, length - 1) + "a"),
            text.getBytes(StandardCharsets.UTF_8).length, new String(text.toCharArray()).equals(text) ? 1 : 0,
            Arrays.copyOf(references, references.length + 1)[references.length - 1] == text ? 1 : 0,
            sumOf(new CRC32(), bytes), sumOf(new Adler32(), bytes), sumOf(new CRC32C(), bytes),
        };
    }

    static byte[] letters(int length) {
        byte[] bytes = new byte[length];
        for (int index = 0; index < length; index++) bytes[index] = (byte) ('a' + index % 23);
        bytes[length - 1] = bytes[length - 2] = '~';
        return bytes;
    }

    public static void main(String[] args) {
        byte[] small = letters(300);
        byte[] huge = letters(70_000_000);
        ByteBuffer direct = ByteBuffer.allocateDirect(huge.length);
        for (int round = 0; round < 3; round++) {
            for (int turn = 0; turn < 5000; turn++) resultsFor(small, direct);
            System.out.println(Arrays.toString(resultsFor(small, direct)));
            System.out.println(Arrays.toString(resultsFor(huge, direct)));
        }
    }
}
