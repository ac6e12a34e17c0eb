// Compiled code marks the card of a volatile or atomic store only if it is clean. Young objects that only such a
// store has made reachable from an old one must outlive collections. It also compiles uses of a VarHandle in a
// program that has made no method handle.
// options: -XX:+IgnoreUnrecognizedVMOptions -Xmn1m -Xbatch -XX:Policy=threshold,calls=500
import java.util.concurrent.atomic.AtomicReferenceArray;

public class OrderedStoresKeepObjects {
    // Far enough apart for each slot to have a card of its own.
    static final int SPACING = 256;
    static final int SLOTS = 4;
    static final AtomicReferenceArray<int[]> old = new AtomicReferenceArray<>(SLOTS * SPACING);
    static volatile Object litter;

    static void store(int turn) {
        old.set(0, new int[] {turn});
        old.setRelease(SPACING, new int[] {turn});
        old.getAndSet(2 * SPACING, new int[] {turn});
        old.compareAndSet(3 * SPACING, old.get(3 * SPACING), new int[] {turn});
    }

    public static void main(String[] args) {
        System.gc();
        int lost = 0;
        for (int turn = 0; turn < 2_000; turn++) {
            store(turn);
            for (int i = 0; turn % 100 == 99 && i < 400; i++) {
                litter = new byte[10_000];
            }
            for (int slot = 0; slot < SLOTS; slot++) {
                int[] kept = old.get(slot * SPACING);
                lost += kept.length == 1 && kept[0] == turn ? 0 : 1;
            }
        }
        System.out.println("lost: " + lost);
    }
}
