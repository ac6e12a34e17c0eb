// Compiled frames move between carriers as they are, and thaw one at a time: with arguments on the stack, pointers into
// arrays, locks and handlers, while code is invalidated and classes lose all other references.
// jdk: 21
// options: -Xbatch -Xmx128m -Djdk.virtualThreadScheduler.parallelism=3

import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

public class MigratingFrames {
    static final int THREADS = 6;
    static final ThreadLocal<int[]> OWN = ThreadLocal.withInitial(() -> new int[1]);
    static volatile Object garbage;

    static void pause(int turn) {
        if (turn % 8 == 0) {
            Thread.yield();
        }
        if (turn % 64 == 0) {
            garbage = new byte[32 << 10];
        }
    }

    static double wide(int turn, int a, long b, Object c, int d, int e, int f, int g, int h, int i, String j, long k,
            int[] l, int m, int n, int o, int p, int q, int r, int s, int t, int u, int v, String w, int[] x, float fa,
            double fb, double fc, double fd, double fe, double ff, double fg, double fh, double fi, float fj) {
        pause(turn);
        return a + b + c.toString().length() + d + e + f + g + h + i + j.length() + k + l[0] + m + n + o + p + q + r + s
                + t + u + v + w.length() + x[0] + fa + fb + fc + fd + fe + ff + fg + fh + fi + fj
                + (turn % 4 == 0 ? 0
                                 : wide(turn - 1, d, k, j, a, 1, 2, 3, 4, 5, w, b, x, 6, 7, 8, 9, 1, 2, 3, 4, 5, 6, j, l,
                                         fj, fi, 1, 2, 3, 4, 5, 6, fb, fa));
    }

    static long stackArguments() {
        double sum = 0;
        for (int turn = 0; turn < 12_000; turn++) {
            sum += wide(turn, turn, 2, turn, 3, 4, 5, 6, 7, 8, "j" + turn, 9, new int[] {turn}, 1, 2, 3, 4, 5, 6, 7, 8, 9,
                    turn, "w".repeat(turn % 3), new int[] {-1}, 0.5f, 1, 2, 3, 4, 5, 6, 7, turn / 4.0, 0.25f);
        }
        return (long) sum;
    }

    static long sumOf(long[] values) {
        long sum = 0;
        for (int index = 0; index < values.length; index++) {
            pause(index);
            sum = sum * 3 + values[index]++;
        }
        return sum;
    }

    static long arrays() {
        long sum = 0;
        for (int turn = 0; turn < 300; turn++) {
            long[] values = new long[100];
            values[turn % 100] = turn;
            sum += sumOf(values) + sumOf(values);
        }
        return sum;
    }

    // The thread is still itself, and allocates from the buffer of its present carrier.
    static long identity() {
        Thread self = Thread.currentThread();
        List<int[]> made = new ArrayList<>();
        for (int turn = 0; turn < 30_000; turn++) {
            pause(turn);
            made.add(new int[] {self == Thread.currentThread() ? turn : -1});
            OWN.get()[0]++;
        }
        return made.stream().mapToLong(cell -> cell[0]).sum() + OWN.get()[0];
    }

    static int nested(Object lock, int depth, int turn) {
        synchronized (lock) {
            if (depth == 0) {
                pause(turn);
                return Thread.holdsLock(lock) ? 1 : -1000;
            }
            int below = nested(lock, depth - 1, turn);
            pause(turn + 4);
            return below + (Thread.holdsLock(lock) ? 1 : -1000);
        }
    }

    static long locks() {
        long sum = 0;
        for (int turn = 0; turn < 12_000; turn++) {
            Object lock = new Object();
            garbage = lock;
            sum += nested(lock, turn % 5, turn) + (Thread.holdsLock(lock) ? -1000 : 0);
        }
        return sum;
    }

    static int fail(int depth, int turn, int[] unwound) {
        try {
            if (depth > 0) {
                return fail(depth - 1, turn, unwound) + 1;
            }
            pause(turn);
            if (turn % 16 == 0) {
                throw new IllegalStateException();
            }
            return 0;
        } finally {
            pause(turn + depth);
            unwound[0]++;
        }
    }

    // A trace has the frames that have yet to thaw.
    static long exceptions() {
        int[] unwound = new int[1];
        long frames = 0;
        for (int turn = 0; turn < 8_000; turn++) {
            try {
                frames += fail(turn % 7, turn, unwound);
            } catch (IllegalStateException e) {
                frames += 1000 * Stream.of(e.getStackTrace()).filter(frame -> frame.getMethodName().equals("fail")).count();
            }
        }
        return frames * 100_000 + unwound[0];
    }

    static class Shape {
        int sides() { return 3; }
    }

    static class Square extends Shape {
        @Override
        int sides() { return 4; }
    }

    static volatile Shape shape = new Shape();

    static void awaitIfGiven(CountDownLatch gate) {
        try {
            if (gate != null) {
                gate.await();
            } else {
                Thread.yield();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static int sidesAfter(CountDownLatch gate) {
        awaitIfGiven(gate);
        return shape.sides();
    }

    static <T> FutureTask<T> parked(Callable<T> work) throws InterruptedException {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = Thread.startVirtualThread(task);
        while (thread.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        return task;
    }

    static void invalidateWhileParked() throws Exception {
        CountDownLatch gate = new CountDownLatch(1);
        CountDownLatch open = new CountDownLatch(0);
        FutureTask<Integer> task = parked(() -> {
            for (int turn = 0; turn < 40_000; turn++) {
                sidesAfter(turn % 2 == 0 ? open : null);
            }
            return sidesAfter(gate);
        });
        shape = (Shape) Class.forName("MigratingFrames$Square").getDeclaredConstructor().newInstance();
        System.gc();
        gate.countDown();
        System.out.println("after a new class: " + task.get());
    }

    static volatile CountDownLatch visitorsGate;

    public static class Visitor implements IntUnaryOperator {
        static final int[] CONSTANT = {1};

        static int visit(int turn) {
            awaitIfGiven(turn == 0 ? visitorsGate : null);
            return CONSTANT.length + turn;
        }

        @Override
        public int applyAsInt(int turns) {
            int sum = 0;
            for (int turn = turns; turn >= 0; turn--) {
                sum += visit(turn);
            }
            return sum;
        }
    }

    static void unloadAfterThawing() throws Exception {
        visitorsGate = new CountDownLatch(1);
        byte[] bytes = MigratingFrames.class.getResourceAsStream("MigratingFrames$Visitor.class").readAllBytes();
        WeakReference<Class<?>>[] visitor = newHolder();
        FutureTask<Integer> task = parked(() -> {
            Class<?> copy = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            visitor[0] = new WeakReference<>(copy);
            IntUnaryOperator operator = (IntUnaryOperator) copy.getConstructor().newInstance();
            copy = null;
            return operator.applyAsInt(30_000);
        });
        System.gc();
        System.out.println("kept by its frames: " + !visitor[0].refersTo(null));
        visitorsGate.countDown();
        System.out.println(task.get());
        for (int attempt = 0; attempt < 100 && !visitor[0].refersTo(null); attempt++) {
            System.gc();
            Thread.sleep(5);
        }
        System.out.println("unloaded: " + visitor[0].refersTo(null));
    }

    @SuppressWarnings("unchecked")
    static WeakReference<Class<?>>[] newHolder() {
        return new WeakReference[1];
    }

    static int climb(int depth) {
        Thread.yield();
        return depth == 0 ? 0 : climb(depth - 1) + 1;
    }

    static List<Long> inThreads(Callable<Long> work) throws Exception {
        List<FutureTask<Long>> tasks = Stream.generate(() -> new FutureTask<>(work)).limit(THREADS).toList();
        tasks.forEach(Thread::startVirtualThread);
        List<Long> results = new ArrayList<>();
        for (FutureTask<Long> task : tasks) {
            results.add(task.get());
        }
        return results.stream().distinct().toList();
    }

    public static void main(String[] args) throws Exception {
        System.out.println("arguments: " + inThreads(MigratingFrames::stackArguments));
        System.out.println("arrays: " + inThreads(MigratingFrames::arrays));
        System.out.println("identity: " + inThreads(MigratingFrames::identity));
        System.out.println("locks: " + inThreads(MigratingFrames::locks));
        System.out.println("exceptions: " + inThreads(MigratingFrames::exceptions));
        System.out.println("growing: " + inThreads(() -> (long) climb(2000) + climb(3000)));
        invalidateWhileParked();
        unloadAfterThawing();
    }
}
