// Holds as many MiB as its argument says, in small linked objects, and then makes garbage of which a fixed
// amount survives each collection. `./dev memory young` reads the pauses that follow System.gc().
// options: -Xmx3g -Xmn64m
// timeout: 300
public class LiveHeap {
    static final int NODES_PER_MIB = (1 << 20) / 32;

    record Node(Node next, long first, long second) {}

    public static void main(String[] args) {
        Node[] lists = new Node[args.length > 0 ? Integer.parseInt(args[0]) : 200];
        for (int list = 0; list < lists.length; list++) {
            for (int i = 0; i < NODES_PER_MIB; i++) {
                lists[list] = new Node(lists[list], i, list);
            }
        }
        Node[] recent = new Node[NODES_PER_MIB];
        System.gc();

        for (int i = 0; i < 2000 * NODES_PER_MIB; i++) {
            recent[i % recent.length] = new Node(lists[i % 100], i, i);
        }
        System.out.println(recent[0].first() + lists[0].first());
    }
}
