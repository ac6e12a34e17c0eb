import java.util.ArrayList;
import java.util.List;

/** Fills the heap, and says so. As many more threads as there are arguments help. */
public class Hoarder {
    static void hoard() {
        List<long[]> hoard = new ArrayList<>();
        try {
            while (true) {
                hoard.add(new long[1000]);
            }
        } catch (OutOfMemoryError full) {
            hoard.clear();
        }
    }

    public static void main(String[] arguments) {
        for (String name : arguments) {
            new Thread(Hoarder::hoard, name).start();
        }
        hoard();
        System.gc();
        System.out.println("full");
    }
}
