// Calls and type tests on eight classes.
// options: -Xmx512m

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeSet;

public class ManyReceivers {
    static final Collection<?>[] ALL = {
        new ArrayList<>(), new LinkedList<>(), new HashSet<>(), new TreeSet<>(),
        new ArrayDeque<>(), List.of(1), Set.of(1), new PriorityQueue<>()
    };

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 10_000_000; i++) {
            Collection<?> each = ALL[i * 5 & 7];
            sum += each.size() + (each instanceof List ? 1 : 0) + (each instanceof Deque ? 2 : 0);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, ManyReceivers::work);
    }
}
