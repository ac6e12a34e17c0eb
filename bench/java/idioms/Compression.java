// Deflating and inflating a small record.
// options: -Xmx512m

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.zip.Deflater;
import java.util.zip.Inflater;

public class Compression {
    static final byte[] RECORD = "name=value; ".repeat(80).getBytes(UTF_8);
    static final byte[] PACKED = new byte[1024];

    static long work() throws Exception {
        Deflater deflater = new Deflater();
        Inflater inflater = new Inflater();
        long sum = 0;
        for (int i = 0; i < 2_000; i++) {
            deflater.reset();
            deflater.setInput(RECORD);
            deflater.finish();
            inflater.reset();
            inflater.setInput(PACKED, 0, deflater.deflate(PACKED));
            sum += inflater.inflate(new byte[RECORD.length]);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, Compression::work);
    }
}
