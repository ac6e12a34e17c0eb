// A hot method that is inlined into main, a megamorphic call, a loop to vectorize, and objects that escape or do not.
public class Sums {
    record Pair(long a, long b) {}
    interface Op { int apply(int x); }
    static Object sink;

    static long mix(long state, int input) {
        long doubled = state * 2 + input;
        return doubled % 1_000_000_007L / (input | 1) + state % (input + 3);
    }

    static int total(int[] values) {
        int sum = 0;
        for (int i = 0; i < values.length; i++) {
            sum += values[i];
        }
        return sum;
    }

    public static void main(String[] args) {
        Op[] ops = {x -> x + 1, x -> x * 3, x -> x ^ 5, x -> x - 7, x -> x / 3};
        int[] values = new int[1000];
        long state = 1;
        for (int round = 0; round < 60_000; round++) {
            for (int i = 0; i < 1500; i++) {
                Pair pair = new Pair(state, i);
                state = mix(pair.a(), (int) pair.b());
            }
            for (int i = 0; i < 300; i++) {
                state += ops[(i * 7 + round) % 5].apply(i);
            }
            state += total(values);
            sink = new StringBuilder();
        }
        System.out.println(state);
    }
}
