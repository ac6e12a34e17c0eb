import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** What collector_test.py runs. Each task checks its own data. */
public class Tasks {
    record Entry(int key, String name, byte[] payload) {
        static Entry of(int key) { return new Entry(key, ("entry " + key).intern(), new byte[key % 400]); }

        void check(int expected) {
            if (key != expected || name != ("entry " + key).intern() || payload.length != key % 400) {
                throw new AssertionError(expected);
            }
        }
    }

    public static final class Passing {}

    static Object kept;

    /** About 280 bytes live for each entry. */
    static void churn(int count, int turns) {
        Entry[] entries = new Entry[count];
        int[] keys = new int[count];
        SplittableRandom random = new SplittableRandom(1);
        for (int turn = 0; turn < turns; turn++) {
            int index = turn < count ? turn : random.nextInt(count);
            if (turn >= count) {
                entries[index].check(keys[index]);
            }
            entries[index] = Entry.of(keys[index] = turn);
        }
    }

    static Class<?> defineClass() throws Exception {
        byte[] file = Tasks.class.getResourceAsStream("Tasks$Passing.class").readAllBytes();
        return new ClassLoader(null) {
            final Class<?> defined = defineClass(null, file, 0, file.length);
        }.defined;
    }

    static long statusMib(String name) throws Exception {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(each -> each.startsWith(name))
            .findFirst().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
    }

    /** One in twenty objects stays, so that no region empties by itself. */
    static void dropMost(boolean collects) throws Exception {
        byte[][] all = new byte[2_000_000][200];
        kept = all;
        long peak = statusMib("VmRSS");
        for (int index = 0; index < all.length; index++) {
            all[index] = index % 20 == 0 ? all[index] : null;
        }
        if (collects) {
            System.gc();
        }
        for (int turn = 0; turn < 1200 && statusMib("VmRSS") >= peak / 3; turn++) {
            Thread.sleep(100);
        }
        System.out.println(statusMib("VmRSS") < peak / 3);
    }

    static void collectExplicitly() throws Exception {
        List<WeakReference<?>> references = List.of(
            new WeakReference<>(new Object()), new WeakReference<>(defineClass()), new WeakReference<>(Entry.of(1).name()));
        System.gc();
        System.out.println(references.stream().filter(each -> each.refersTo(null)).count());
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            System.out.println(bean.getName() + " " + Math.min(bean.getCollectionCount(), 1));
        }
    }

    /** Arrays that are never touched take the low addresses, and next to no memory. */
    static void workBehindArrays(int gib) {
        List<long[]> arrays = new ArrayList<>();
        for (int count = 0; count < gib / 4; count++) {
            arrays.add(new long[1 << 29]);
            arrays.get(count)[count] = count;
        }
        churn(50_000, 400_000);
        System.gc();
        churn(50_000, 100_000);
        System.out.println(arrays.get(gib / 4 - 1)[gib / 4 - 1]);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "churn" -> churn(300_000, 2_000_000);
            case "arrays" -> {
                for (int count = 0; count < 300; count++) {
                    kept = count % 2 == 0 ? new byte[(10 + count % 30) << 20] : new Object[5 << 20];
                }
            }
            case "classes" -> {
                for (int count = 0; count < 60_000; count++) {
                    defineClass().getConstructor().newInstance();
                }
            }
            case "collect" -> dropMost(true);
            case "idle" -> dropMost(false);
            case "explicit" -> collectExplicitly();
            case "sparse" -> workBehindArrays(Integer.parseInt(args[1]));
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.err.println(statusMib("VmHWM"));
    }
}
