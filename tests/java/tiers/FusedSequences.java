// The interpreter runs common sequences as one handler. Each instruction must still throw at its own place,
// and be a target for jumps.
import java.util.function.IntSupplier;

public class FusedSequences {
    int[] cells = {3, 5, 8};
    FusedSequences next;
    long total;

    int cellAt(int index) {
        return cells[index];
    }

    int totalOfNext() {
        return (int) next.total;
    }

    static double scaled(double[] row, int index, double factor) {
        row[index] += factor * row[index + 1];
        return row[index];
    }

    /** Both arms join at the load of `third`, in the middle of a load, a load and an add. */
    static int joined(boolean takesFirst, int first, int second, int third) {
        return (takesFirst ? first : second) + third;
    }

    static int sign(double left, double right) {
        return left < right ? -1 : left > right ? 1 : 0;
    }

    static void show(String title, IntSupplier body) {
        try {
            System.out.println(title + ": " + body.getAsInt());
        } catch (RuntimeException e) {
            System.out.println(title + ": " + e + " in " + e.getStackTrace()[0].getMethodName());
        }
    }

    public static void main(String[] args) {
        FusedSequences self = new FusedSequences();
        self.next = self;
        double[] row = {1, 2};
        int sum = 0;
        for (int turn = 0; turn < 1000; turn++) {
            sum += self.cellAt(turn % 3) + self.totalOfNext() + (int) scaled(row, 0, 0.5);
            sum += joined(false, 1, 20, 300) + sign(turn, 5);
        }
        System.out.println(sum);

        show("jump into a sequence", () -> joined(true, 1, 20, 300));
        show("unordered", () -> sign(Double.NaN, 0));
        show("past the end", () -> self.cellAt(3));
        show("negative", () -> self.cellAt(-1));
        show("second element", () -> (int) scaled(row, 1, 0.5));
        System.out.println(row[0] + " " + row[1]);
        self.cells = null;
        self.next = null;
        show("no array", () -> self.cellAt(0));
        show("no object", self::totalOfNext);
    }
}
