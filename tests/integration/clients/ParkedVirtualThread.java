import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.concurrent.locks.LockSupport;

/** Dumps the heap while only the stack of an unmounted virtual thread holds a Secret. */
public class ParkedVirtualThread {
    static class Secret {}

    static void hold() {
        Secret secret = new Secret();
        LockSupport.park();
        Reference.reachabilityFence(secret);
    }

    public static void main(String[] arguments) throws Exception {
        Thread thread = Thread.startVirtualThread(ParkedVirtualThread::hold);
        while (thread.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(arguments[0], true);
    }
}
