// A quantized dot product and a search, with widening and masks.
// options: -Xmx512m --add-modules=jdk.incubator.vector
// javac: --add-modules=jdk.incubator.vector

import static java.nio.charset.StandardCharsets.UTF_8;

import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorOperators;

public class VectorBytes {
    static final byte[] LEFT = "0123456789abcdef".repeat(64).getBytes(UTF_8);
    static final byte[] RIGHT = "fedcba9876543210".repeat(64).getBytes(UTF_8);

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            IntVector products = IntVector.zero(IntVector.SPECIES_256);
            for (int at = 0; at < LEFT.length; at += 8) {
                ByteVector left = ByteVector.fromArray(ByteVector.SPECIES_64, LEFT, at);
                ByteVector right = ByteVector.fromArray(ByteVector.SPECIES_64, RIGHT, at);
                var product = left.convertShape(VectorOperators.B2S, ShortVector.SPECIES_128, 0)
                        .mul(right.convertShape(VectorOperators.B2S, ShortVector.SPECIES_128, 0));
                products = products.add(product.convertShape(VectorOperators.S2I, IntVector.SPECIES_256, 0));
                sum += left.eq((byte) i).trueCount();
            }
            sum += products.reduceLanes(VectorOperators.ADD);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, VectorBytes::work);
    }
}
