// Short chains of StringBuilder and StringBuffer calls.
// options: -Xmx512m

public class BuilderChains {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            sum += new StringBuilder().append("id-").append(i).append(':').append("name").toString().length();
            sum += new StringBuffer("n").append(i).toString().length();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, BuilderChains::work);
    }
}
