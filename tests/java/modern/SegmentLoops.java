// Hot loops over segments, whose checks are made ahead of the loop, and then arguments with which a check
// fails part of the way through. What was done until then must have been done.
// jdk: 25
// options: -Xbatch

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

public class SegmentLoops {
    static final int BYTES = 400;

    interface Loop {
        void run(MemorySegment segment, int from, int to, long base);
    }

    static void rising(MemorySegment segment, int from, int to, long base) {
        for (int index = from; index < to; index++) {
            segment.set(JAVA_INT, base + 4L * index, index);
        }
    }

    static void falling(MemorySegment segment, int from, int to, long base) {
        for (int index = to - 1; index >= from; index--) {
            segment.set(JAVA_INT, base + 4L * index, index);
        }
    }

    static void byOffset(MemorySegment segment, int from, int to, long base) {
        for (long offset = base + 4L * from; offset < base + 4L * to; offset += 4) {
            segment.set(JAVA_INT, offset, (int) offset);
        }
    }

    static void mirrored(MemorySegment segment, int from, int to, long base) {
        for (int index = from; index < to; index++) {
            segment.set(JAVA_INT, base + BYTES - 4 + -4L * index, index);
        }
    }

    // The product is an int, so both ends can be in range though the middle is not.
    static void wrapping(MemorySegment segment, int from, int to, long base) {
        for (int index = from; index < to; index++) {
            segment.set(JAVA_INT, base + index * 4, index);
        }
    }

    static void test(String name, Loop loop, int from, int to, long base) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment segment = arena.allocate(BYTES, 8);
            for (int round = 0; round < 3000; round++) {
                loop.run(segment, 0, BYTES / 4, 0);
            }
            segment.fill((byte) -1);
            String outcome = "returned";
            try {
                loop.run(segment, from, to, base);
            } catch (RuntimeException e) {
                outcome = e.getClass().getSimpleName();
            }
            System.out.println(name + ": " + outcome + ", " + Arrays.hashCode(segment.toArray(JAVA_BYTE)));
        }
    }

    public static void main(String[] args) {
        test("past the end", SegmentLoops::rising, 0, 101, 0);
        test("below the start", SegmentLoops::falling, -1, 100, 0);
        test("misaligned", SegmentLoops::byOffset, 0, 50, 2);
        test("mirrored", SegmentLoops::mirrored, 0, 100, -8);
        test("wrapping", SegmentLoops::wrapping, 0, (1 << 30) + 1, 0);
        test("empty", SegmentLoops::rising, 5, 5, 1001);
        test("far away", SegmentLoops::falling, 0, 10, Long.MAX_VALUE - 7);
    }
}
