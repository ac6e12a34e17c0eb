import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractMap.SimpleEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Shares its process with native code, or lives within its limits, in the way that its argument names. */
public class Guest {
    static volatile double one = 1;
    static volatile Object sink;
    int value = 1;

    static native void touchGuardedPage();
    static native void runOnForeignThread(Runnable task);
    static native void lockMemory();
    static native void enterMonitor(Object lock);
    static native void allocateAtExit();
    static native void setKey(Object entry, Object key);
    static native void misuseJni(int how);

    public static void main(String[] args) throws Exception {
        System.load(System.getProperty("natives"));
        switch (args[0]) {
            case "faults" -> {
                touchGuardedPage();
                meetNulls();
            }
            case "foreign" -> runOnForeignThread(() -> {
                meetNulls();
                divide();
            });
            case "rounding" -> divide();
            case "locked" -> {
                lockMemory();
                long lockedMiB = residentMiB();
                churn();
                System.out.println(lockedMiB);
            }
            case "resident" -> System.out.println(residentMiB());
            case "monitor" -> leaveMonitorBehind();
            case "exit" -> {
                allocateAtExit();
                System.exit(4);
            }
            case "misuse" -> misuseJni(Integer.getInteger("how"));
            case "final" -> rewriteFinalField();
            case "threads" -> startThreads();
            case "heap" -> fillHeap();
            case "classes" -> leakClasses();
            case "affinity" -> {
                new ProcessBuilder("taskset", "-a", "-p", "-c", args[1], "" + ProcessHandle.current().pid()).start().waitFor();
                System.out.println(Runtime.getRuntime().availableProcessors());
            }
            case "copy" -> System.out.println("stopped inside a copy: " + stopsInsideACopy());
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static int sum(Guest[] all) {
        int sum = 0;
        for (Guest guest : all) sum += guest.value;
        return sum;
    }

    /** Compiled code finds a null by the fault that it causes. */
    static void meetNulls() {
        Guest[] all = new Guest[100];
        Arrays.setAll(all, index -> new Guest());
        for (int turn = 0; turn < 2000; turn++) sum(all);
        all[50] = null;
        try {
            sum(all);
        } catch (NullPointerException expected) {
            System.out.println("caught");
        }
    }

    static void divide() { System.out.println(one / 3); }

    static long residentMiB() throws Exception {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(text -> text.startsWith("VmRSS"))
                .findAny().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
    }

    static void churn() {
        for (int round = 0; round < 3; round++) {
            for (int count = 0; count < 50; count++) sink = new byte[1 << 20];
            System.gc();
        }
    }

    static void leaveMonitorBehind() throws InterruptedException {
        Object lock = new Object();
        Thread thread = new Thread(() -> enterMonitor(lock));
        thread.start();
        thread.join();
        synchronized (lock) {
            System.out.println("entered");
        }
    }

    static Object keyAfterNativeCall() {
        SimpleEntry<String, String> entry = new SimpleEntry<>("old", null);
        setKey(entry, "new");
        return entry.getKey();
    }

    static void rewriteFinalField() {
        int stale = 0;
        for (int turn = 0; turn < 10_000; turn++) stale += keyAfterNativeCall().equals("old") ? 1 : 0;
        System.out.println(stale + " stale");
    }

    static void startThreads() {
        for (int count = 0; count < 300; count++) {
            Thread thread = new Thread(LockSupport::park);
            thread.setDaemon(true);
            thread.start();
        }
        churn();
        System.out.println("started");
    }

    static void fillHeap() {
        for (int bytes : new int[] {1000, 20 << 20}) {
            List<byte[]> kept = new ArrayList<>();
            try {
                while (true) kept.add(new byte[bytes]);
            } catch (OutOfMemoryError e) {
                kept = null;
                System.out.println(e.getMessage());
            }
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static void leakClasses() throws Exception {
        byte[] bytes = Guest.class.getResourceAsStream("Guest.class").readAllBytes();
        List<Class<?>> kept = new ArrayList<>();
        while (true) kept.add(new Loader().define(bytes));
    }

    /** The copy has written its first element before the stop is asked for, and not its last when that is over. */
    static boolean stopsInsideACopy() throws InterruptedException {
        int last = (100 << 20) - 1;
        byte[] source = new byte[last + 1];
        byte[] target = new byte[last + 1];
        Thread copier = new Thread(() -> {
            for (int round = 1; round < Byte.MAX_VALUE; round++) {
                source[0] = source[last] = (byte) round;
                for (int turn = 0; turn <= 1000; turn++) copy(source, target, turn < 1000 ? 0 : source.length);
            }
        });
        copier.setDaemon(true);
        copier.start();
        while (copier.isAlive()) {
            byte round = target[0];
            copier.getStackTrace();
            if (round > 10 && target[last] < round) return true;
        }
        return false;
    }

    static void copy(byte[] source, byte[] target, int length) { System.arraycopy(source, 0, target, 0, length); }
}
