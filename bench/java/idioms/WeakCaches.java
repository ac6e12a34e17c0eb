// A WeakHashMap, and references that are cleared.
// options: -Xmx512m

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Stream;

public class WeakCaches {
    static final Object[] KEYS = Stream.generate(Object::new).limit(64).toArray();

    static long work() throws Exception {
        Map<Object, Integer> cache = new WeakHashMap<>();
        long sum = 0;
        for (int i = 0; i < 2_000_000; i++) {
            WeakReference<Object> reference = new WeakReference<>(KEYS[i & 63]);
            sum += cache.computeIfAbsent(reference.get(), key -> 1);
            reference.clear();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, WeakCaches::work);
    }
}
