// What a virtual thread's frames hold survives a yield, in every tier: all kinds of values, removed objects,
// handlers, and stacks that cannot be frozen.
// jdk: 21
// options: -Xbatch -Xmx128m

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

import com.sun.management.HotSpotDiagnosticMXBean;

public class YieldingFrames {
    record Pair(long first, Object second) {}

    static class YieldsWhileInitializing {
        static final boolean IS_VIRTUAL;

        static {
            Thread.yield();
            LockSupport.parkNanos(1000);
            IS_VIRTUAL = Thread.currentThread().isVirtual();
        }
    }

    static final MethodHandle PAUSE;
    static volatile boolean released;

    static {
        try {
            PAUSE = MethodHandles.lookup()
                    .findStatic(YieldingFrames.class, "pause", MethodType.methodType(long.class, long.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long pause(long value) {
        if (value % 16 == 0) {
            Thread.yield();
        }
        if (value % 1000 == 999) {
            throw new IllegalStateException();
        }
        return value * 3;
    }

    static long step(int index, double scale, String text) throws Throwable {
        Pair pair = new Pair(index, new int[] {index});
        float half = index / 2f;
        LongSupplier later = () -> pause(pair.first() + 8);
        try {
            // The left operand of each sum waits on the operand stack.
            return (long) (scale * half) + (long) PAUSE.invokeExact(pair.first()) + later.getAsLong()
                    + ((int[]) pair.second())[0] + text.length();
        } catch (IllegalStateException e) {
            Thread.yield();
            return -pair.first();
        }
    }

    static long sum(int seed) {
        Thread self = Thread.currentThread();
        long sum = 0;
        try {
            for (int index = 0; index < 20_000; index++) {
                sum = sum * 31 + step(index + seed, 1.5, "x".repeat(index % 5));
                sum += self == Thread.currentThread() ? 0 : 1;
            }
        } catch (Throwable t) {
            throw new AssertionError(t);
        }
        return sum;
    }

    static int descend(int depth) {
        if (depth == 0) {
            Thread.yield();
            return 0;
        }
        return descend(depth - 1) + 1;
    }

    static int overflow() {
        try {
            return overflow();
        } catch (StackOverflowError e) {
            return 1;
        }
    }

    static List<String> ownFrames(Stream<String> methods) {
        return methods.filter(Set.of("ownTrace", "parkUntilReleased", "runContinuation")::contains).toList();
    }

    static String ownTrace() {
        Thread.yield();
        return ownFrames(Stream.of(new Throwable().getStackTrace()).map(StackTraceElement::getMethodName)) + " "
                + StackWalker.getInstance().walk(frames -> ownFrames(frames.map(frame -> frame.getMethodName())));
    }

    static void parkUntilReleased() {
        while (!released) {
            LockSupport.park();
        }
    }

    static void inspectFromOutside() throws Exception {
        Set<String> started = ConcurrentHashMap.newKeySet();
        Thread parked = Thread.ofVirtual().name("parked").start(YieldingFrames::parkUntilReleased);
        while (parked.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        Thread spinning = Thread.startVirtualThread(() -> {
            started.add("spinning");
            while (!released) {
                Thread.onSpinWait();
            }
        });
        while (started.isEmpty()) {
            Thread.sleep(1);
        }
        System.out.println("parked: " + ownFrames(Stream.of(parked.getStackTrace()).map(f -> f.getMethodName())));
        System.out.println("mounted: " + Stream.of(spinning.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().contains("inspectFromOutside")));
        Path dump = Path.of("threads.json").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
        System.out.println("in the dump: " + Files.readString(dump).contains("YieldingFrames.parkUntilReleased"));
        released = true;
        LockSupport.unpark(parked);
        parked.join();
        spinning.join();
    }

    public static void main(String[] args) throws Exception {
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Long>> sums = new ArrayList<>();
            for (int seed = 0; seed < 6; seed++) {
                int own = seed;
                sums.add(executor.submit(() -> sum(own)));
            }
            System.gc();
            for (Future<Long> sum : sums) {
                System.out.println(sum.get());
            }
            for (Callable<?> task : List.<Callable<?>>of(() -> descend(3000) + descend(3000), () -> overflow(),
                    () -> YieldsWhileInitializing.IS_VIRTUAL, YieldingFrames::ownTrace)) {
                System.out.println(executor.submit(task).get());
            }
        }
        inspectFromOutside();
    }
}
