// Each way in which C passes a value, there and back: a downcall of an upcall's stub. Then arrays in critical
// calls, an upcall on a thread of C's own, and closing a shared arena under compiled loops.
// jdk: 25
// options: -Xbatch --enable-native-access=ALL-UNNAMED

import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;

public class ForeignCalls {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.ofAuto();
    static volatile Thread foreignThread;

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor, options);
    }

    static MemorySegment stub(String name, FunctionDescriptor descriptor, MethodType type) throws Exception {
        MethodHandle target = MethodHandles.lookup().findStatic(ForeignCalls.class, name, type);
        return LINKER.upcallStub(target.asType(descriptor.toMethodType()), descriptor, ARENA);
    }

    static String show(Object value) {
        return value instanceof MemorySegment segment ? Arrays.toString(segment.toArray(JAVA_INT)) : "" + value;
    }

    static Object last(Object... values) {
        Object last = values[values.length - 1];
        System.out.println(Arrays.stream(values).map(ForeignCalls::show).toList());
        return last instanceof MemorySegment segment ? ARENA.allocate(segment.byteSize(), 8).copyFrom(segment) : last;
    }

    /** Passes the value after `before` pairs of others, which use up the registers, and has it returned. */
    static void roundTrip(int before, MemoryLayout layout, Object value) throws Throwable {
        List<MemoryLayout> layouts = new ArrayList<>();
        List<Object> arguments = new ArrayList<>();
        for (int index = 0; index < before; index++) {
            layouts.addAll(List.of(JAVA_SHORT, JAVA_FLOAT));
            arguments.addAll(List.of((short) -index, index + 0.5f));
        }
        layouts.add(layout);
        arguments.add(value);
        if (value instanceof MemorySegment) {
            arguments.addFirst(ARENA);
        }
        FunctionDescriptor descriptor = FunctionDescriptor.of(layout, layouts.toArray(MemoryLayout[]::new));
        MemorySegment echo = stub("last", descriptor, MethodType.methodType(Object.class, Object[].class));
        System.out.println("  " + show(LINKER.downcallHandle(echo, descriptor).invokeWithArguments(arguments)));
    }

    static MemorySegment runOnForeignThread(MemorySegment argument) {
        foreignThread = Thread.currentThread();
        return argument;
    }

    static void upcallOnForeignThread() throws Throwable {
        FunctionDescriptor body = FunctionDescriptor.of(ADDRESS, ADDRESS);
        MemorySegment id = ARENA.allocate(JAVA_LONG);
        function("pthread_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, ADDRESS))
                .invoke(id, MemorySegment.NULL, stub("runOnForeignThread", body, body.toMethodType()), id);
        function("pthread_join", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS))
                .invoke(id.get(JAVA_LONG, 0), MemorySegment.NULL);
        System.out.println("daemon " + foreignThread.isDaemon() + ", alive " + foreignThread.isAlive());
    }

    static long sum(MemorySegment segment) {
        long sum = 0;
        for (long index = 0; index < segment.byteSize() / 4; index++) {
            sum += segment.getAtIndex(JAVA_INT, index);
        }
        return sum;
    }

    /** The C library unmaps a block of this size when it is freed, so a late access would crash. */
    static void closeUnderReader() throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(40 << 20, 8);
        CountDownLatch reading = new CountDownLatch(1);
        Thread reader = Thread.ofPlatform().start(() -> {
            try {
                while (sum(segment.asSlice(0, 1 << 16)) == 0 && reading.getCount() != 0) {
                    reading.countDown();
                }
                while (sum(segment) == 0) {
                    Thread.onSpinWait();
                }
            } catch (IllegalStateException e) {
                System.out.println("the reader sees that it is closed");
            }
        });
        reading.await();
        Thread.sleep(20);
        arena.close();
        reader.join();
    }

    public static void main(String[] args) throws Throwable {
        for (int before : new int[] {0, 9}) {
            roundTrip(before, JAVA_BOOLEAN, true);
            roundTrip(before, JAVA_BYTE, (byte) -3);
            roundTrip(before, JAVA_CHAR, 'x');
            roundTrip(before, JAVA_LONG, Long.MIN_VALUE + 1);
            roundTrip(before, JAVA_FLOAT, -1.25f);
            roundTrip(before, JAVA_DOUBLE, 1e300);
            for (MemoryLayout struct : List.of(structLayout(JAVA_INT), structLayout(JAVA_LONG, JAVA_LONG),
                    structLayout(JAVA_DOUBLE, JAVA_LONG), structLayout(JAVA_LONG, JAVA_DOUBLE),
                    structLayout(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT), structLayout(JAVA_LONG, JAVA_LONG, JAVA_LONG))) {
                MemorySegment value = ARENA.allocate(struct);
                for (int index = 0; index < struct.byteSize() / 4; index++) {
                    value.setAtIndex(JAVA_INT, index, 1000 + index);
                }
                roundTrip(before, struct, value);
            }
        }

        byte[] bytes = new byte[6];
        function("memset", FunctionDescriptor.of(ADDRESS, ADDRESS, JAVA_INT, JAVA_LONG), Linker.Option.critical(true))
                .invoke(MemorySegment.ofArray(bytes).asSlice(2), 7, 3L);
        System.out.println(Arrays.toString(bytes));
        upcallOnForeignThread();
        for (int round = 0; round < 4; round++) {
            closeUnderReader();
        }
    }
}
