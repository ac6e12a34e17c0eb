// Classes of characters, and changes of case.
// options: -Xmx512m

import java.util.Locale;

public class CaseAndSpaces {
    static final String TEXT = "Route 66 leads West. ".repeat(20);

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            for (int at = 0; at < TEXT.length(); at++) {
                char letter = TEXT.charAt(at);
                sum += Character.isDigit(letter) || Character.isWhitespace(letter) ? 1 : Character.isUpperCase(letter) ? 2 : 3;
            }
            sum += TEXT.toLowerCase(Locale.ROOT).length();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, CaseAndSpaces::work);
    }
}
