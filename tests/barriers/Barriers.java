import java.lang.invoke.VarHandle;
import jdk.internal.misc.Unsafe;

/** Each method of Checked makes one kind of access. Each CPU's folder says what instructions it must become. */
public class Barriers {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long PLAIN = UNSAFE.objectFieldOffset(Checked.class, "plain");
    static final long PLAIN_REFERENCE = UNSAFE.objectFieldOffset(Checked.class, "plainReference");

    static class Frozen {
        final int value;

        Frozen(int value) {
            this.value = value;
        }
    }

    static class Checked {
        static volatile long sharedLong;
        int plain;
        Object plainReference;
        volatile int flag;
        volatile double number;
        volatile Object reference;

        int plainLoad() {
            return plain;
        }

        void plainStore() {
            plain = 1;
        }

        int volatileLoad() {
            return flag;
        }

        double volatileDoubleLoad() {
            return number;
        }

        Object volatileReferenceLoad() {
            return reference;
        }

        long volatileStaticLoad() {
            return sharedLong;
        }

        void volatileStore() {
            flag = 1;
        }

        void volatileReferenceStore() {
            reference = this;
        }

        void volatileStaticStore() {
            sharedLong = 1;
        }

        int volatileStoreThenLoad() {
            flag = 1;
            return flag;
        }

        int acquireLoad() {
            return UNSAFE.getIntAcquire(this, PLAIN);
        }

        void releaseStore() {
            UNSAFE.putIntRelease(this, PLAIN, 1);
        }

        boolean compareAndSet() {
            return UNSAFE.compareAndSetInt(this, PLAIN, 1, 2);
        }

        boolean compareAndSetReference() {
            return UNSAFE.compareAndSetReference(this, PLAIN_REFERENCE, null, this);
        }

        int getAndAdd() {
            return UNSAFE.getAndAddInt(this, PLAIN, 3);
        }

        Object getAndSetReference() {
            return UNSAFE.getAndSetReference(this, PLAIN_REFERENCE, this);
        }

        void acquireFence() {
            VarHandle.acquireFence();
        }

        void releaseFence() {
            VarHandle.releaseFence();
        }

        void fullFence() {
            VarHandle.fullFence();
        }

        synchronized void monitor() {
            plain = 1;
        }

        void publishObject() {
            plainReference = new Object();
        }

        void publishArray() {
            plainReference = new int[3];
        }

        void publishFinalField() {
            plainReference = new Frozen(7);
        }
    }

    public static void main(String[] arguments) throws Exception {
        // The interpreter resolves what the methods use, and then they get hot.
        Checked checked = new Checked();
        for (int round = 0; round < 100; round++) {
            checked.plainLoad();
            checked.plainStore();
            checked.volatileLoad();
            checked.volatileDoubleLoad();
            checked.volatileReferenceLoad();
            checked.volatileStaticLoad();
            checked.volatileStore();
            checked.volatileReferenceStore();
            checked.volatileStaticStore();
            checked.volatileStoreThenLoad();
            checked.acquireLoad();
            checked.releaseStore();
            checked.compareAndSet();
            checked.compareAndSetReference();
            checked.getAndAdd();
            checked.getAndSetReference();
            checked.acquireFence();
            checked.releaseFence();
            checked.fullFence();
            checked.monitor();
            checked.publishObject();
            checked.publishArray();
            checked.publishFinalField();
        }
    }
}
