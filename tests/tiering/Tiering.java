/** Small methods whose way through the tiers tiering_test.py follows. */
public class Tiering {
    static int length(int[] array) {
        return array.length;
    }

    static int late(int value) {
        return value;
    }

    static int choose(int turn) {
        return turn % 100 == 0 || turn > 100 ? late(turn) : 0;
    }

    static long spin(int turns) {
        long sum = 0;
        for (int turn = 0; turn < turns; turn++) {
            sum += turn;
        }
        return sum;
    }

    static int walk(byte[] array) {
        int sum = 0;
        for (byte element : array) {
            sum += element + 1;
        }
        return sum;
    }

    static int manyArguments(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k) {
        return a + k;
    }

    /** The call's arguments fill the registers, and its state holds parameters that lie on the stack. */
    static int crowded(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l,
            int m, int n, int o, int p, int q, int r, int s, int t) {
        int result = manyArguments(3 * a, 3 * b, 3 * c, 3 * d, 3 * e, 3 * f, 3 * g, 3 * h, 3 * i, 3 * j, 3 * k);
        return result + a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t;
    }

    static int pick(int choice) {
        return choice != 0 ? 1 : 2;
    }

    /** Until the last turns, each of its calls takes one way of the same branch. */
    static int pickTwice(int turnsLeft) {
        return pick(turnsLeft / 6) + pick(turnsLeft >> 31);
    }

    static int take(String method, int turn, int turns) {
        return switch (method) {
            case "choose" -> choose(turn);
            case "crowded" -> crowded(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1);
            case "pickTwice" -> pickTwice(turns - turn);
            case "walk" -> walk(new byte[turn < turns - 3 ? 10 : 5_000_000]);
            default -> length(null);
        };
    }

    public static void main(String[] args) {
        int turns = Integer.parseInt(args[1]);
        long sum = args[0].equals("spin") ? spin(turns) : 0;
        for (int turn = 0; turn < turns && !args[0].equals("spin"); turn++) {
            try {
                sum += take(args[0], turn, turns);
            } catch (NullPointerException expected) {
                sum++;
            }
        }
        System.out.println(sum);
    }
}
