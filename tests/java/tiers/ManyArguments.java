// Calls with more integer and more floating arguments than any CPU has registers for, so that both kinds are mixed
// on the stack. They go from each tier to each, with collections and exceptions at the bottom.
// options: -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,ManyArguments::compiled*
// javac: -XDstringConcat=inline
import java.util.Arrays;

public class ManyArguments {
    static final int ROUNDS = 12_000;
    static final RuntimeException FAILURE = new RuntimeException();
    static int round;

    static long interpreted(int depth, int a0, long a1, Object a2, double a3, byte a4, float a5, char a6,
            short a7, int a8, long a9, Object a10, double a11, byte a12, float a13, char a14, short a15,
            int a16, long a17, Object a18, double a19, byte a20, float a21, char a22, short a23, int a24,
            long a25, Object a26, double a27, byte a28, float a29, char a30, short a31, int a32, long a33,
            Object a34, double a35, byte a36, float a37, char a38, short a39, int a40, long a41, Object a42,
            double a43) {
        if (depth > 0) {
            return compiled(depth - 1, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22,
                    a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, a36, a37, a38, a39, a40,
                    a41, a42, a43, a4, a5, a6, a7, a0, a1, a2, a3);
        }
        if (round % 4000 == 0) {
            System.gc();
        }
        if (round % 100 == 0) {
            throw FAILURE;
        }
        if (round % 100 != 1) {
            return a0;
        }
        return Arrays.hashCode(new Object[] {a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14,
                a15, a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33,
                a34, a35, a36, a37, a38, a39, a40, a41, a42, a43});
    }

    static long compiled(int depth, int a0, long a1, Object a2, double a3, byte a4, float a5, char a6, short a7,
            int a8, long a9, Object a10, double a11, byte a12, float a13, char a14, short a15, int a16,
            long a17, Object a18, double a19, byte a20, float a21, char a22, short a23, int a24, long a25,
            Object a26, double a27, byte a28, float a29, char a30, short a31, int a32, long a33, Object a34,
            double a35, byte a36, float a37, char a38, short a39, int a40, long a41, Object a42, double a43) {
        try {
            if (depth % 3 == 0) {
                return compiled(depth - 1, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21,
                        a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, a36, a37, a38,
                        a39, a40, a41, a42, a43, a4, a5, a6, a7, a0, a1, a2, a3);
            }
            return interpreted(depth - 1, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21,
                    a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, a36, a37, a38, a39,
                    a40, a41, a42, a43, a4, a5, a6, a7, a0, a1, a2, a3);
        } catch (RuntimeException failure) {
            return a40 + a41 + a42.hashCode() + (long) a43;
        }
    }

    public static void main(String[] arguments) {
        long hash = 0;
        for (round = 1; round <= ROUNDS; round++) {
            hash = 31 * hash + interpreted(4, round + 0, (long) round << 1, Integer.valueOf(round + 1002), 3.25,
                    (byte) -4, 5.5f, (char) 65006, (short) -7, round + 8, (long) round << 9,
                    Integer.valueOf(round + 1010), 11.25, (byte) -12, 13.5f, (char) 65014, (short) -15,
                    round + 16, (long) round << 17, Integer.valueOf(round + 1018), 19.25, (byte) -20, 21.5f,
                    (char) 65022, (short) -23, round + 24, (long) round << 25, Integer.valueOf(round + 1026),
                    27.25, (byte) -28, 29.5f, (char) 65030, (short) -31, round + 32, (long) round << 33,
                    Integer.valueOf(round + 1034), 35.25, (byte) -36, 37.5f, (char) 65038, (short) -39,
                    round + 40, (long) round << 41, Integer.valueOf(round + 1042), 43.25);
            if (round % 3000 == 0) {
                System.out.println(round + " " + hash);
            }
        }
    }
}
