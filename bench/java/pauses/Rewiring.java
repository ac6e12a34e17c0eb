// A graph of 20 million small nodes whose edges change at random, so that many cards are dirtied for each byte that
// is allocated. Some nodes are replaced, and some have an interned name or are watched through a weak reference.
// options: -Xmx3g
// with: Stalls.java
// timeout: 240
import java.lang.ref.WeakReference;
import java.util.SplittableRandom;

public class Rewiring {
    static final int NODES = 20_000_000;
    static final long STEPS = 40_000_000;

    static final class Node {
        final int number;
        Node left;
        Node right;
        Object label;

        Node(int number) { this.number = number; }
    }

    static final Node[] nodes = new Node[NODES];
    static volatile Object sink;

    static void replace(int index, int number) {
        Node node = new Node(number);
        node.label = number % 32 == 0 ? ("node " + number).intern() : number % 32 == 1 ? new WeakReference<>(nodes[index]) : null;
        if (nodes[index] != null) {
            nodes[index].left = nodes[index].right = null;
        }
        nodes[index] = node;
    }

    public static void main(String[] args) {
        for (int index = 0; index < NODES; index++) {
            replace(index, index);
        }
        Stalls stalls = Stalls.ofTicker();
        SplittableRandom random = new SplittableRandom(1);
        long sum = 0;
        for (int step = 0; step < STEPS; step++) {
            Node node = nodes[random.nextInt(NODES)];
            sum += node.right == null ? 0 : node.right.number;
            node.right = node.left;
            node.left = nodes[random.nextInt(NODES)];
            sink = new int[8];
            if (step % 3 == 0) {
                replace(random.nextInt(NODES), NODES + step);
            }
        }
        stalls.print();
        System.out.println("sum " + sum);
    }
}
