// Signing with the curve P-256.
// options: -Xmx512m

import java.security.KeyPairGenerator;
import java.security.Signature;

public class CurveSignatures {
    static long work() throws Exception {
        Signature signature = Signature.getInstance("SHA256withECDSA");
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        signature.initSign(generator.generateKeyPair().getPrivate());
        long sum = 0;
        for (int i = 0; i < 300; i++) {
            signature.update((byte) i);
            sum += signature.sign().length > 0 ? 1 : 0;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, CurveSignatures::work);
    }
}
