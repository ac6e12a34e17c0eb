// Sorting objects by a comparator.
// options: -Xmx512m

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

public class ComparatorSorts {
    static final List<String> WORDS = new Random(1).ints(15_000).mapToObj(Integer::toString).toList();

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 20; i++) {
            List<String> sorted = new ArrayList<>(WORDS);
            sorted.sort(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
            sum += sorted.get(i).length();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, ComparatorSorts::work);
    }
}
