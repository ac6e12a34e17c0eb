// With no time allowed for each free MiB, a soft reference goes once it has been idle between two collections.
// options: -XX:SoftRefLRUPolicyMSPerMB=0
import java.lang.ref.SoftReference;

public class IdleSoftReferences {
    public static void main(String[] args) throws Exception {
        SoftReference<int[]> idle = new SoftReference<>(new int[100]);
        for (int round = 0; round < 3; round++) {
            Thread.sleep(5);
            System.gc();
        }
        System.out.println("cleared: " + idle.refersTo(null));
    }
}
