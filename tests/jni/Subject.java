// What the tests of JNI read, write and call, and the native methods of tests/jni_library.
public class Subject {
    static long counter = 1L << 40;
    static String word = "static";

    boolean z;
    byte b;
    char c;
    short s;
    volatile int i;
    long j;
    float f;
    double d;
    Object l;

    Subject() {}

    Subject(int i, String l) {
        this.i = i;
        this.l = l;
    }

    String name() {
        return "subject";
    }

    @Override
    public String toString() {
        return join(z, b, c, s, i, j, f, d, l);
    }

    static String join(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
        return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l;
    }

    static void fail(String message) {
        throw new IllegalStateException(message);
    }

    static String describeThread() {
        return Thread.currentThread().getName() + " " + Thread.currentThread().isDaemon();
    }

    static class Child extends Subject implements Comparable<Child> {
        @Override
        String name() {
            return "child";
        }

        @Override
        public int compareTo(Child other) {
            return -7;
        }
    }

    static native int registered(int value);

    static class Natives {
        static native int loadCount();

        static native String overloaded(int value);

        static native String overloaded(String[] values);

        static native int under_score_é();

        static native byte narrow(int value);

        static native double spill(byte b, float f1, short s, double d1, char c, float f2, int i, double d2, long j,
                float f3, boolean z, double d3, int[] array, float f4, double d4, float f5, double d5);

        synchronized native boolean holdsOwnLock();

        static native int descend(int depth);

        static native void absent();

        static int ascend(int depth) {
            if (depth == 0) {
                throw new ArithmeticException("at the bottom");
            }
            return descend(depth - 1);
        }

        // Often enough for the callers to be compiled.
        static String callAll() {
            String result = null;
            for (int round = 0; round < 20_000; round++) {
                result = loadCount() + " " + overloaded(1) + " " + overloaded(new String[] {"x"}) + " "
                        + under_score_é() + " " + narrow(0x1ff) + " " + new Natives().holdsOwnLock() + " "
                        + spill((byte) -1, 1, (short) -2, 2, '\uffff', 3, 4, 4, 5, 5, true, 6, new int[7], 7, 8, 9, 10);
            }
            return result;
        }

        static void load(String path) {
            System.load(path);
        }
    }
}
