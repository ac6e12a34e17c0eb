// Parsing that fails, and is caught.
// options: -Xmx512m

public class BadNumbers {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            try {
                sum += Integer.parseInt(i % 4 == 0 ? "n/a" : "42");
            } catch (NumberFormatException e) {
                sum--;
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, BadNumbers::work);
    }
}
