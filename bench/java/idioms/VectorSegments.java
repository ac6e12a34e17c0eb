// Masked tails and shuffles over native memory.
// jdk: 25
// options: -Xmx512m --add-modules=jdk.incubator.vector
// javac: --add-modules=jdk.incubator.vector

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

public class VectorSegments {
    static final int COUNT = 1003;
    static final VectorSpecies<Integer> SPECIES = IntVector.SPECIES_PREFERRED;
    static final VectorShuffle<Integer> REVERSED = VectorShuffle.fromOp(SPECIES, lane -> SPECIES.length() - 1 - lane);
    static final MemorySegment SEGMENT = Arena.global().allocate(4L * COUNT);

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            for (int at = 0; at < COUNT; at += SPECIES.length()) {
                VectorMask<Integer> inRange = SPECIES.indexInRange(at, COUNT);
                IntVector values = IntVector.fromMemorySegment(SPECIES, SEGMENT, 4L * at, ByteOrder.nativeOrder(), inRange);
                values.rearrange(REVERSED).max(i & 7).intoMemorySegment(SEGMENT, 4L * at, ByteOrder.nativeOrder(), inRange);
            }
            sum += SEGMENT.get(ValueLayout.JAVA_INT, 0) >= 0 ? 1 : 0;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, VectorSegments::work);
    }
}
