// Many old objects refer to the same young ones, large and small, while many workers copy them. Each worker took
// room for a copy of its own before it claimed the object, and the old space overflowed.
// options: -Xmx384m -Xmn128m -XX:ParallelGCThreads=32
public class SharedYoungObjects {
    static final class Holder {
        byte[] large;
        long[] small;
        Object own;
    }

    static volatile Object sink;

    public static void main(String[] args) {
        Holder[] holders = new Holder[400_000];
        java.util.Arrays.setAll(holders, index -> new Holder());
        System.gc();
        long sum = 0;
        for (int round = 0; round < 12; round++) {
            byte[] large = new byte[30 << 20];
            large[round] = 1;
            long[][] smalls = new long[5000][100];
            for (int index = 0; index < holders.length; index++) {
                holders[index].large = large;
                holders[index].small = smalls[index % smalls.length];
                holders[index].small[99]++;
                holders[index].own = new int[8];
            }
            for (int count = 0; count < 128_000; count++) sink = new byte[1000];
            for (Holder holder : holders) sum += holder.large[round] + holder.small[99];
        }
        System.out.println(sum);
    }
}
