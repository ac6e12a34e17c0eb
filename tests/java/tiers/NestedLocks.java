// A synchronized method that is inlined where its monitor is held takes no lock, and neighbouring regions are merged.
// Leaving compiled code at any point must still leave the monitor entered as often as the source says.
public class NestedLocks {
    private int count;

    synchronized void outer(int turn) {
        inner(turn);
        inner(turn);
        if (!Thread.holdsLock(this)) {
            throw new AssertionError("released early");
        }
    }

    synchronized void inner(int turn) {
        count++;
        if (turn % 400_000 == 399_999) {
            throw new IllegalStateException();
        }
    }

    synchronized void add() {
        count++;
    }

    void work() {
        for (int turn = 0; turn < 1_000_000; turn++) {
            try {
                outer(turn);
            } catch (IllegalStateException e) {
                add();
            }
            add();
            add();
            if (turn % 100_000 == 0 && Thread.holdsLock(this)) {
                throw new AssertionError("still held");
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        NestedLocks shared = new NestedLocks();
        Thread other = new Thread(shared::work);
        other.start();
        shared.work();
        other.join();
        System.out.println(shared.count);
    }
}
