// Encoding and decoding of mixed text as UTF-8.
// options: -Xmx512m

import static java.nio.charset.StandardCharsets.UTF_8;

public class Utf8RoundTrips {
    static final String TEXT = "Gr\u00fc\u00dfe aus K\u00f6ln, \u043f\u0440\u0438\u0432\u0435\u0442, \u6771\u4eac ".repeat(40);

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum += new String(TEXT.getBytes(UTF_8), UTF_8).length();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, Utf8RoundTrips::work);
    }
}
