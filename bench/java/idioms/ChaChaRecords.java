// ChaCha20 with Poly1305 over 16 KiB records.
// options: -Xmx512m

import java.nio.ByteBuffer;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class ChaChaRecords {
    static final SecretKeySpec KEY = new SecretKeySpec(new byte[32], "ChaCha20");
    static final byte[] TEXT = new byte[16 << 10];
    static final byte[] SECRET = new byte[TEXT.length + 16];
    static final byte[] NONCE = new byte[12];
    static int serial;

    static long work() throws Exception {
        Cipher cipher = Cipher.getInstance("ChaCha20-Poly1305");
        long sum = 0;
        for (int i = 0; i < 1_500; i++) {
            ByteBuffer.wrap(NONCE).putInt(++serial);
            cipher.init(Cipher.ENCRYPT_MODE, KEY, new IvParameterSpec(NONCE));
            sum += cipher.doFinal(TEXT, 0, TEXT.length, SECRET);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, ChaChaRecords::work);
    }
}
