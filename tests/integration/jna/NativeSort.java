import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.Arrays;

/** Calls the C library through JNA, by a proxy and by registered natives, and is called back. */
public class NativeSort {
    public interface Comparison extends Callback {
        int invoke(Pointer left, Pointer right);
    }

    public interface C extends Library {
        void qsort(int[] items, long count, long size, Comparison comparison);
    }

    static native long strlen(String text);

    static native double atof(String text);

    public static void main(String[] args) {
        int[] items = {5, -1, 9, 3};
        Native.load("c", C.class).qsort(items, items.length, Integer.BYTES, (left, right) -> {
            System.gc();
            return Integer.compare(left.getInt(0), right.getInt(0));
        });
        Native.register("c");
        System.out.println(Arrays.toString(items) + " " + strlen("kiln") + " " + atof("2.5"));
    }
}
