import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.GCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.ThreadObjectGCRoot;

/** With VisualVM's reader: what holds an instance of a class, and where each thread of a heap dump was. */
public class LeakFinder {
    public static void main(String[] arguments) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(arguments[0]));
        JavaClass leaked = heap.getJavaClassByName(arguments[1]);
        Instance holder = leaked.getInstances().get(0);
        while (holder != null) {
            JavaClass mirrored = heap.getJavaClassByID(holder.getInstanceId());
            System.out.println("held by " + (mirrored != null ? mirrored : holder.getJavaClass()).getName());
            holder = holder.isGCRoot() ? null : holder.getNearestGCRootPointer();
        }
        for (GCRoot root : heap.getGCRoots()) {
            if (root instanceof ThreadObjectGCRoot thread) {
                for (StackTraceElement frame : thread.getStackTrace()) {
                    System.out.println(root.getInstance().getJavaClass().getName() + " at " + frame);
                }
            }
        }
    }
}
