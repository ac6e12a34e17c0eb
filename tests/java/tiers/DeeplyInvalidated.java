// A class is loaded at the bottom of a deep compiled recursion that has assumed there is none. Every frame is then
// walked by a collection, and deoptimizes in its turn.
// options: -Xbatch
public class DeeplyInvalidated {
    static class Step {
        int size() { return 1; }
    }

    static class LateStep extends Step {
        @Override int size() { return 2; }
    }

    static Step step = new Step();
    static Runnable atBottom = () -> { };

    static int down(int depth) {
        if (depth > 0) return down(depth - 1) + step.size();
        atBottom.run();
        return 0;
    }

    static class Change implements Runnable {
        @Override public void run() {
            step = new LateStep();
            System.gc();
        }
    }

    static void test() {
        for (int turn = 0; turn < 500; turn++) down(100);
        atBottom = new Change();
        System.out.println(down(50_000));
    }

    public static void main(String[] args) throws Exception {
        new Thread(null, DeeplyInvalidated::test, "deep", 64 << 20).start();
    }
}
