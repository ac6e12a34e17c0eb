// Key encapsulation and signatures by ML-KEM and ML-DSA.
// jdk: 25
// options: -Xmx512m

import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.Signature;
import javax.crypto.KEM;

public class LatticeKeys {
    static long work() throws Exception {
        PublicKey key = KeyPairGenerator.getInstance("ML-KEM").generateKeyPair().getPublic();
        KEM.Encapsulator encapsulator = KEM.getInstance("ML-KEM").newEncapsulator(key);
        Signature signature = Signature.getInstance("ML-DSA");
        signature.initSign(KeyPairGenerator.getInstance("ML-DSA").generateKeyPair().getPrivate());
        long sum = 0;
        for (int i = 0; i < 100; i++) {
            sum += encapsulator.encapsulate().encapsulation().length;
            signature.update((byte) i);
            sum += signature.sign().length;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, LatticeKeys::work);
    }
}
