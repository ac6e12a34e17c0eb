import java.util.ArrayList;
import java.util.List;

/** Fills the heap, and says so. */
public class Hoarder {
    public static void main(String[] arguments) {
        List<long[]> hoard = new ArrayList<>();
        try {
            while (true) {
                hoard.add(new long[1000]);
            }
        } catch (OutOfMemoryError full) {
            hoard.clear();
        }
        System.gc();
        System.out.println("full");
    }
}
