// A thread can be stopped in the middle of a long loop over an array, whatever its form. No clock is read: the
// loop has written its first element before the stop is asked for, and not yet its last when that is over.
// options: -Xmx512m -Xbatch
// timeout: 120
public class SafepointsInLongWork {
    static final int LONG = 20_000_000;
    static final int COMPILING_ROUNDS = 30;
    static final int MOST_ROUNDS = 1000;

    interface Work {
        void mark(int[] array, int round);
    }

    static void rising(int[] array, int round) {
        for (int index = 0; index < array.length; index++) array[index] = round;
    }

    static void testedAtTheEnd(int[] array, int round) {
        int index = 0;
        do {
            array[index++] = round;
        } while (index < array.length);
    }

    static void withALeaf(int[] array, int round) {
        for (int index = 0; index < array.length; index += 4) array[index] = round + (int) Math.sin(index);
        array[array.length - 1] = round;
    }

    static class Worker extends Thread {
        final int[] array = new int[LONG];
        final Work work;
        volatile int round;
        volatile boolean isDone;

        Worker(Work work) { this.work = work; }

        @Override public void run() {
            int[] small = new int[100];
            for (int turn = 0; turn < 20_000; turn++) work.mark(small, turn);
            while (!isDone && round < MOST_ROUNDS) work.mark(array, ++round);
        }
    }

    static boolean stopsInside(Work work) throws InterruptedException {
        Worker worker = new Worker(work);
        worker.start();
        while (worker.isAlive() && !worker.isDone) {
            int round = worker.round;
            if (round < COMPILING_ROUNDS || worker.array[0] != round) continue;
            worker.getStackTrace();
            worker.isDone = worker.array[LONG - 1] < round;
        }
        worker.join();
        return worker.isDone;
    }

    public static void main(String[] args) throws Exception {
        System.out.println("rising: " + stopsInside(SafepointsInLongWork::rising));
        System.out.println("tested at the end: " + stopsInside(SafepointsInLongWork::testedAtTheEnd));
        System.out.println("with a leaf: " + stopsInside(SafepointsInLongWork::withALeaf));
    }
}
