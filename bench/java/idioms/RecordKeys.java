// Records as the keys of a map.
// options: -Xmx512m

import java.util.HashMap;
import java.util.Map;

public class RecordKeys {
    record Key(int number, String name) {}

    static long work() throws Exception {
        Map<Key, Integer> map = new HashMap<>();
        long sum = 0;
        for (int i = 0; i < 3_000_000; i++) {
            sum += map.merge(new Key(i & 255, "k"), 1, Integer::sum);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, RecordKeys::work);
    }
}
