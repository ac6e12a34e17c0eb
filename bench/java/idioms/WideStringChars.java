// Strings of UTF-16 to and from arrays of chars.
// options: -Xmx512m

public class WideStringChars {
    static final String TEXT = "Gr\u00fc\u00dfe aus K\u00f6ln, \u043f\u0440\u0438\u0432\u0435\u0442, \u6771\u4eac ".repeat(40);
    static final char[] CHARS = new char[2000];

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            TEXT.getChars(0, TEXT.length(), CHARS, 0);
            sum += new String(CHARS, 0, TEXT.length() - i % 8).length();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, WideStringChars::work);
    }
}
