// The forms of downcall that compiled code makes by itself: with errno, with arrays, and with a result in two
// registers. A thread that is in one cannot be detached, though it has no interpreted frame.
// jdk: 25
// options: -Xbatch --enable-native-access=ALL-UNNAMED

import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

public class HotForeignCalls {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.global();
    static final Linker.Option ERRNO = Linker.Option.captureCallState("errno");
    static final Linker.Option ARRAYS = Linker.Option.critical(true);
    static final MemoryLayout LONGS = structLayout(JAVA_LONG, JAVA_LONG);
    static final MemoryLayout COMPLEX = structLayout(JAVA_DOUBLE, JAVA_DOUBLE);

    static final MethodHandle CLOSE = function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), ERRNO);
    static final MethodHandle SCALE = function("ldexp", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT), ERRNO);
    static final MethodHandle DIVIDE = function("ldiv", FunctionDescriptor.of(LONGS, JAVA_LONG, JAVA_LONG), ERRNO);
    static final MethodHandle CONJUGATE = function("conj", FunctionDescriptor.of(COMPLEX, COMPLEX));
    static final MethodHandle COPY_UNTIL =
            function("memccpy", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_INT, JAVA_LONG), ARRAYS);
    static final MethodHandle FRACTION = function("frexp", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, ADDRESS), ARRAYS);
    static final MethodHandle PARSE = function("strtol", FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, JAVA_INT), ARRAYS, ERRNO);
    static final MethodHandle LOW_BYTE = function("abs", FunctionDescriptor.of(JAVA_BYTE, JAVA_INT), ARRAYS);
    static final MethodHandle LOW_CHAR = function("abs", FunctionDescriptor.of(JAVA_CHAR, JAVA_INT), ARRAYS);
    static final MethodHandle HAS_LOW_BYTE = function("abs", FunctionDescriptor.of(JAVA_BOOLEAN, JAVA_INT), ARRAYS);
    static final MethodHandle OF_VM = LINKER.downcallHandle(FunctionDescriptor.of(JAVA_INT, ADDRESS));

    static final MemorySegment STATE = ARENA.allocate(Linker.Option.captureStateLayout());
    static final MemorySegment PAIR = ARENA.allocate(COMPLEX);
    static final SegmentAllocator RESULTS = SegmentAllocator.prefixAllocator(ARENA.allocate(16, 8));
    static MemorySegment vm;
    static MemorySegment detach;
    static int refusals;

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor, options);
    }

    static long withErrno(int turn) throws Throwable {
        long sum = (int) CLOSE.invokeExact(STATE, -1 - turn) + 10L * STATE.get(JAVA_INT, 0);
        double huge = (double) SCALE.invokeExact(STATE, 1.5, 5000 + turn);
        return sum + (Double.isInfinite(huge) ? 1000L * STATE.get(JAVA_INT, 0) : 0);
    }

    static long withPairs(int turn) throws Throwable {
        MemorySegment division = (MemorySegment) DIVIDE.invokeExact(RESULTS, STATE, turn * 1000L, 7L);
        long sum = division.get(JAVA_LONG, 0) + 3 * division.get(JAVA_LONG, 8);
        PAIR.set(JAVA_DOUBLE, 0, turn);
        PAIR.set(JAVA_DOUBLE, 8, turn % 5);
        MemorySegment conjugate = (MemorySegment) CONJUGATE.invokeExact(RESULTS, PAIR);
        return sum + (long) (5 * conjugate.get(JAVA_DOUBLE, 0) + 7 * conjugate.get(JAVA_DOUBLE, 8));
    }

    static long withArrays(int turn) throws Throwable {
        byte[] target = new byte[8];
        byte[] source = {1, 2, 3, 4, 5, 6, 7, 8};
        COPY_UNTIL.invokeExact(MemorySegment.ofArray(target).asSlice(1), MemorySegment.ofArray(source).asSlice(2), turn % 9,
                5L);
        int[] exponent = new int[2];
        double fraction = (double) FRACTION.invokeExact(turn + 1.0, MemorySegment.ofArray(exponent).asSlice(4));
        return Arrays.hashCode(target) + exponent[1] + (long) (fraction * 64);
    }

    static long critically(int turn) throws Throwable {
        byte[] tooLarge = "99999999999999999999\0".getBytes();
        STATE.set(JAVA_INT, 0, 0);
        long sum = (long) PARSE.invokeExact(STATE, MemorySegment.ofArray(tooLarge), MemorySegment.NULL, 10) % 1000;
        sum += STATE.get(JAVA_INT, 0) + (byte) LOW_BYTE.invokeExact(-turn) + (char) LOW_CHAR.invokeExact(turn * 7);
        return sum + ((boolean) HAS_LOW_BYTE.invokeExact(turn << 8 | turn & 1) ? 100_000 : 0);
    }

    static MemorySegment tryToDetach(MemorySegment ignored) {
        try {
            refusals += (int) OF_VM.invokeExact(detach, vm) != 0 ? 1 : 0;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
        return MemorySegment.NULL;
    }

    static void detachOnThreadsOfC() throws Throwable {
        MemorySegment found = ARENA.allocate(ADDRESS);
        LINKER.downcallHandle(SymbolLookup.libraryLookup("libjvm.so", ARENA).findOrThrow("JNI_GetCreatedJavaVMs"),
                FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, ADDRESS)).invoke(found, 1, ARENA.allocate(JAVA_INT));
        vm = found.get(ADDRESS, 0).reinterpret(8);
        detach = vm.get(ADDRESS, 0).reinterpret(64).getAtIndex(ADDRESS, 5);

        FunctionDescriptor body = FunctionDescriptor.of(ADDRESS, ADDRESS);
        MemorySegment stub = LINKER.upcallStub(
                MethodHandles.lookup().findStatic(HotForeignCalls.class, "tryToDetach", body.toMethodType()), body, ARENA);
        MethodHandle call = LINKER.downcallHandle(stub, body);
        for (int turn = 0; turn < 30_000; turn++) {
            call.invoke(MemorySegment.NULL);
        }
        function("pthread_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, ADDRESS))
                .invoke(found, MemorySegment.NULL, stub, MemorySegment.NULL);
        function("pthread_join", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS))
                .invoke(found.get(JAVA_LONG, 0), MemorySegment.NULL);
        System.out.println("refusals " + refusals);
    }

    public static void main(String[] args) throws Throwable {
        long[] sums = new long[4];
        for (int turn = 0; turn < 50_000; turn++) {
            sums[0] += withErrno(turn);
            sums[1] += withPairs(turn);
            sums[2] += withArrays(turn);
            sums[3] += critically(turn);
        }
        System.out.println(Arrays.toString(sums));
        detachOnThreadsOfC();
    }
}
