// Fills and sums a segment of native memory.
// jdk: 25

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

public class SegmentSums {
    static final int LENGTH = 4096;

    static void fill(MemorySegment segment, int seed) {
        for (int index = 0; index < LENGTH; index++) {
            segment.setAtIndex(JAVA_INT, index, index ^ seed);
        }
    }

    static int sum(MemorySegment segment) {
        int sum = 0;
        for (long offset = 0; offset < segment.byteSize(); offset += Integer.BYTES) {
            sum += segment.get(JAVA_INT, offset);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, () -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment segment = arena.allocate(JAVA_INT, LENGTH);
                long total = 0;
                for (int round = 0; round < 50_000; round++) {
                    fill(segment, round);
                    total += sum(segment);
                }
                return total;
            }
        });
    }
}
