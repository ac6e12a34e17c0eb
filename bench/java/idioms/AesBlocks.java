// AES with no chaining.
// options: -Xmx512m

import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

public class AesBlocks {
    static final SecretKeySpec KEY = new SecretKeySpec(new byte[32], "AES");
    static final byte[] TEXT = new byte[16 << 10];
    static final byte[] SECRET = new byte[TEXT.length + 16];

    static long work() throws Exception {
        Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, KEY);
        long sum = 0;
        for (int i = 0; i < 6_000; i++) {
            sum += cipher.update(TEXT, 0, TEXT.length, SECRET) + SECRET[i & 255];
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, AesBlocks::work);
    }
}
