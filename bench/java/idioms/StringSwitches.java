// A switch over strings.
// options: -Xmx512m

public class StringSwitches {
    static final String[] WORDS = "get put delete options".split(" ");

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 10_000_000; i++) {
            sum += switch (WORDS[i & 3]) {
                case "get" -> 1;
                case "put" -> 2;
                case "delete" -> 3;
                default -> 4;
            };
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, StringSwitches::work);
    }
}
