// Exponentials and powers of vectors, and a rotation of their lanes.
// options: -Xmx512m --add-modules=jdk.incubator.vector
// javac: --add-modules=jdk.incubator.vector

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

public class VectorFunctions {
    static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_256;
    static final double[] VALUES = new java.util.Random(1).doubles(1024, 0.5, 2).toArray();

    static long work() throws Exception {
        DoubleVector sum = DoubleVector.zero(SPECIES);
        for (int i = 0; i < 1_000; i++) {
            for (int at = 0; at < VALUES.length; at += SPECIES.length()) {
                DoubleVector values = DoubleVector.fromArray(SPECIES, VALUES, at);
                DoubleVector rotated = values.rearrange(SPECIES.iotaShuffle(1, 1, true));
                sum = sum.add(values.lanewise(VectorOperators.EXP)).add(values.pow(rotated));
            }
        }
        // The last bits may differ between libraries.
        return (long) sum.reduceLanes(VectorOperators.ADD) / 1000;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, VectorFunctions::work);
    }
}
