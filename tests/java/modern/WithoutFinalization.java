// An object is freed without a call of its finalizer.
// jdk: 21
// options: --finalization=disabled
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;

public class WithoutFinalization {
    static volatile boolean isFinalized;

    @Override
    @SuppressWarnings("removal")
    protected void finalize() { isFinalized = true; }

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        PhantomReference<Object> freed = new PhantomReference<>(new WithoutFinalization(), queue);
        do {
            System.gc();
        } while (queue.remove(100) != freed);
        System.out.println("finalized: " + isFinalized);
    }
}
