// One thread acting on another: stop, suspend, a notification that races an interrupt, signals, and deadlocks.
// jdk-max: 17

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import sun.misc.Signal;

@SuppressWarnings({"deprecation", "removal"})
public class ThreadControl {
    static final Object LOCK = new Object();
    static volatile long spins;

    interface Body {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        Thread spinner = start("spinner", () -> {
            synchronized (LOCK) {
                while (true) {
                    spins++;
                }
            }
        });
        awaitSpin();
        spinner.suspend();
        long seen = spins;
        System.gc();
        Thread.sleep(20);
        System.out.println("suspended thread stands still: " + (spins == seen));
        spinner.resume();
        awaitSpin();
        spinner.stop();
        spinner.join();

        Thread sleeper = start("sleeper", () -> Thread.sleep(Long.MAX_VALUE));
        await(sleeper, Thread.State.TIMED_WAITING);
        sleeper.stop();
        sleeper.join();

        notifyAndInterrupt();
        parkUntil();
        signals();
        lockDeadlock();
    }

    static void notifyAndInterrupt() throws InterruptedException {
        Thread waiter = start("waiter", () -> {
            synchronized (LOCK) {
                LOCK.wait();
                System.out.println("notification wins, interrupt stays: " + Thread.interrupted());
            }
        });
        await(waiter, Thread.State.WAITING);
        synchronized (LOCK) {
            LOCK.notify();
            System.out.println("after notify: " + waiter.getState());
            waiter.interrupt();
        }
        waiter.join();
    }

    static void parkUntil() {
        LockSupport.parkUntil(0);
        LockSupport.parkUntil(-1);
        long deadline = System.currentTimeMillis() + 10;
        while (System.currentTimeMillis() < deadline) {
            LockSupport.parkUntil(deadline);
        }
        System.out.println("parkUntil returns");
    }

    static void signals() throws InterruptedException {
        CountDownLatch handled = new CountDownLatch(1);
        Signal.handle(new Signal("USR1"), signal -> {
            System.out.println("handled " + signal);
            handled.countDown();
        });
        Signal.raise(new Signal("USR1"));
        handled.await();
        for (String name : new String[] {"SEGV", "QUIT", "KILL", "ODD"}) {
            try {
                Signal.handle(new Signal(name), signal -> { });
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    static void lockDeadlock() throws InterruptedException {
        ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock()};
        CountDownLatch bothHeld = new CountDownLatch(2);
        for (int i = 0; i < 2; i++) {
            int own = i;
            start("locker", () -> {
                locks[own].lock();
                bothHeld.countDown();
                bothHeld.await();
                locks[1 - own].lock();
            });
        }
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        while (threads.findDeadlockedThreads() == null) {
            Thread.sleep(1);
        }
        System.out.println("deadlocked on locks: " + threads.findDeadlockedThreads().length + ", on monitors: "
                + threads.findMonitorDeadlockedThreads());
    }

    static Thread start(String name, Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Throwable t) {
                System.out.println(name + " ends with " + t.getClass().getName() + ", holding the lock: "
                        + Thread.holdsLock(LOCK));
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void awaitSpin() {
        for (long seen = spins; spins == seen; ) {
            Thread.yield();
        }
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
    }
}
