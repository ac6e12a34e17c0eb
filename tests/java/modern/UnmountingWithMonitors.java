// A virtual thread gives up its carrier while it holds, awaits or waits on a monitor. With two carriers, none of
// this would end otherwise.
// jdk: 25
// options: -Xbatch -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

import com.sun.management.HotSpotDiagnosticMXBean;

public class UnmountingWithMonitors {
    interface Task { void run(int index) throws Exception; }

    static final Object LOCK = new Object();
    static long counter;
    static int turn;

    /** Every fifth is a platform thread. */
    static List<Thread> start(int count, Task task) {
        List<Thread> threads = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            int own = index;
            threads.add((index % 5 == 4 ? Thread.ofPlatform() : Thread.ofVirtual()).start(() -> {
                try {
                    task.run(own);
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            }));
        }
        return threads;
    }

    static void join(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void awaitState(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
    }

    static void addSlowly(long amount) {
        long before = counter;
        if (before % 7 == 0) {
            Thread.yield();
        }
        counter = before + amount;
    }

    static synchronized void addInMethod(long amount) {
        addSlowly(amount);
    }

    static void addInBlock(long amount) {
        Object unshared = new Object();
        synchronized (unshared) {
            synchronized (UnmountingWithMonitors.class) {
                addInMethod(amount);
                addSlowly(1);
            }
        }
    }

    static void takeTurns(int index) throws InterruptedException {
        for (int round = 0; round < 100; round++) {
            synchronized (LOCK) {
                synchronized (LOCK) {
                    while (turn % 10 != index) {
                        LOCK.wait(index % 3);
                    }
                }
                turn++;
                LOCK.notifyAll();
            }
        }
    }

    static void waitForInterrupt() {
        synchronized (LOCK) {
            try {
                LOCK.wait();
            } catch (InterruptedException e) {
                System.out.println("interrupted: holds " + Thread.holdsLock(LOCK) + ", flag " + Thread.interrupted()
                        + ", trace " + Stream.of(e.getStackTrace())
                                .anyMatch(frame -> frame.getMethodName().equals("waitForInterrupt")));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        join(start(20, index -> {
            for (int round = 0; round < 2000; round++) {
                addInMethod(index);
                addInBlock(2);
            }
        }));
        System.out.println("counter " + counter);
        join(start(10, UnmountingWithMonitors::takeTurns));
        System.out.println("turns " + turn);

        Thread waiter = Thread.startVirtualThread(UnmountingWithMonitors::waitForInterrupt);
        awaitState(waiter, Thread.State.WAITING);
        CountDownLatch release = new CountDownLatch(1);
        Task hold = index -> {
            synchronized (LOCK) {
                release.await();
            }
        };
        List<Thread> holder = start(1, hold);
        awaitState(holder.getFirst(), Thread.State.WAITING);
        List<Thread> blocked = start(4, hold);
        waiter.interrupt();
        for (Thread thread : blocked) {
            awaitState(thread, Thread.State.BLOCKED);
        }
        awaitState(waiter, Thread.State.BLOCKED);
        System.gc();
        Path dump = Path.of("threads.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        System.out.println("the dump shows the owner: " + Files.readString(dump).contains("locked <" + LOCK)
                + ", and the blocked: " + Files.readString(dump).contains("waiting to lock <" + LOCK));
        release.countDown();
        join(blocked);
        waiter.join();
    }
}
