/** Calls one method many times. With an argument it goes on to do so on a virtual thread, which yields under it. */
public class Yields {
    static boolean yields;
    static long sum;

    static void pause() {
        if (yields) {
            Thread.yield();
        }
    }

    static int step(int turn) {
        pause();
        return turn * 3;
    }

    static void work() {
        for (int turn = 0; turn < 20_000; turn++) {
            sum += step(turn);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        work();
        yields = args.length > 0;
        if (yields) {
            Thread.startVirtualThread(Yields::work).join();
        }
        System.out.println(sum);
    }
}
