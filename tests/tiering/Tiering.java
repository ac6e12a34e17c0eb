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

    static int take(String method, int turn, int turns) {
        return switch (method) {
            case "choose" -> choose(turn);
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
