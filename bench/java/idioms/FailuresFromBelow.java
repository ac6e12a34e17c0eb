// An index error that is caught some calls above, past a finally.
// options: -Xmx512m

public class FailuresFromBelow {
    static final int[] TABLE = new int[15];
    static int exits;

    static int descend(int depth, int index) {
        try {
            return depth == 0 ? TABLE[index] : descend(depth - 1, index) + 1;
        } finally {
            exits++;
        }
    }

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            try {
                sum += descend(3, i & 15);
            } catch (ArrayIndexOutOfBoundsException e) {
                sum--;
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, FailuresFromBelow::work);
    }
}
