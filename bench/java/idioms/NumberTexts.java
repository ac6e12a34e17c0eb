// Numbers to text and back.
// options: -Xmx512m

public class NumberTexts {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            sum += Integer.parseInt(Integer.toString(i)) + (long) Double.parseDouble(Double.toString(i * 0.25));
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, NumberTexts::work);
    }
}
