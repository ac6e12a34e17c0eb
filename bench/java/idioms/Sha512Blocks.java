// SHA-512 of 16 KiB blocks.
// options: -Xmx512m

import java.security.MessageDigest;

public class Sha512Blocks {
    static final byte[] DATA = new byte[16 << 10];

    static long work() throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-512");
        long sum = 0;
        for (int i = 0; i < 2_000; i++) {
            sum += digest.digest(DATA)[0];
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, Sha512Blocks::work);
    }
}
