// A small heap can be nearly filled, by small objects or by one array, and large arrays that die are reused.
// options: -Xmx32m
public class HeapOccupancy {
    static final int MIB = 1 << 20;
    static volatile Object sink;

    static long keepChain(int mebibytes) {
        Object[] head = null;
        for (int i = 0; i < mebibytes * 1024; i++) {
            head = new Object[] {head, new byte[984]};
            sink = new byte[3_000];
        }
        long links = 0;
        for (; head != null; head = (Object[]) head[0]) {
            links++;
        }
        return links;
    }

    /** An old array is the only holder of young objects, all along its length. */
    static long fillLargeArray() {
        Integer[] boxes = new Integer[2 * MIB];
        for (int round = 0; round < 4; round++) {
            for (int i = round; i < boxes.length; i += 97) {
                boxes[i] = i;
                sink = new byte[200];
            }
            boxes = boxes.clone();
        }
        long sum = 0;
        for (Integer box : boxes) {
            sum += box == null ? 0 : box;
        }
        return sum;
    }

    static int dirtyBytes(int mebibytes) {
        byte[] block = new byte[mebibytes * MIB];
        int dirty = 0;
        for (int i = 0; i < block.length; i += 509) {
            dirty += block[i];
            block[i] = 1;
        }
        return dirty;
    }

    public static void main(String[] args) {
        System.out.println("links " + keepChain(24));
        System.out.println("sum " + fillLargeArray());
        int dirty = 0;
        for (int mebibytes = 1; mebibytes <= 24; mebibytes++) {
            dirty += dirtyBytes(mebibytes);
        }
        System.out.println("dirty " + dirty);
        Runtime runtime = Runtime.getRuntime();
        System.out.println(runtime.freeMemory() <= runtime.totalMemory() && runtime.totalMemory() <= runtime.maxMemory());
    }
}
