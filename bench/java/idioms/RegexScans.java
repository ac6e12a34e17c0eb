// A regular expression with groups.
// options: -Xmx512m

import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class RegexScans {
    static final Pattern PAIR = Pattern.compile("(\\w+)=(\\d+)");
    static final String TEXT = "width=1280, height=720; ".repeat(8);

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            for (Matcher matcher = PAIR.matcher(TEXT); matcher.find(); ) {
                sum += matcher.group(2).length();
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, RegexScans::work);
    }
}
