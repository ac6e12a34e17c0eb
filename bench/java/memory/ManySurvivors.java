import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicLong;

// 256 threads, each deep in calls, make garbage while they keep 100 MiB of it alive between them: half in
// trees, and half in one large array. `./dev memory serial` reads the work of the young collections.
// options: -Xmx6g -Xmn1g -XX:ActiveProcessorCount=32
// timeout: 300
public class ManySurvivors {
    static final int THREADS = 256;
    static final int NODES_PER_MIB = (1 << 20) / 32;
    static final int TREE_NODES = 50 * NODES_PER_MIB / THREADS;
    static final int ROUNDS = 12;

    record Node(Node left, Node right, long first, long second) {}

    static final Node[] shared = new Node[TREE_NODES * THREADS];
    static final AtomicLong total = new AtomicLong();
    // It keeps the threads in step, so that all of their nodes are young at each collection.
    static final Phaser phases = new Phaser(THREADS);
    static Object garbage;

    static Node tree(int nodes) {
        return nodes == 0 ? null : new Node(tree(nodes / 2), tree((nodes - 1) / 2), nodes, 0);
    }

    static long work(int index, int depth) {
        if (depth > 0) {
            Node inFrame = tree(1);
            return work(index, depth - 1) + inFrame.first();
        }
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Node kept = tree(TREE_NODES);
            for (int node = 0; node < TREE_NODES; node++) {
                shared[index * TREE_NODES + node] = new Node(null, null, node, round);
            }
            phases.arriveAndAwaitAdvance();
            for (int count = 0; count < 4096; count++) {
                garbage = new byte[1000];
            }
            phases.arriveAndAwaitAdvance();
            sum += kept.first();
        }
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[THREADS];
        for (int index = 0; index < THREADS; index++) {
            int own = index;
            threads[index] = new Thread(() -> total.addAndGet(work(own, 50)));
            threads[index].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(total);
    }
}
