// Searching lines of both encodings for a word.
// options: -Xmx512m

public class Substrings {
    static final String[] LINES = {
        "GET /catalog/items?page=12&sort=price HTTP/1.1 answered in 14 ms with status 200",
        "GET /catalog/items?limit=40\u20ac&sort=price HTTP/1.1 answered in 9 ms with status 200"};
    static final String[] WORDS = {"status", "price", "absent", "\u20ac&sort"};

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 6_000_000; i++) {
            sum += LINES[i >> 2 & 1].indexOf(WORDS[i & 3]);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, Substrings::work);
    }
}
