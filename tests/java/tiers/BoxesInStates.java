// A box that compiled code has dropped comes back, when a guess fails, as the one that valueOf would have given.
// options: -Xbatch

public class BoxesInStates {
    static final int TURNS = 10_000_000;
    static Object[] kept;

    static int sum(Object[] boxes) {
        return (Character) boxes[0] + (Short) boxes[1] + (Integer) boxes[2] + (int) (long) (Long) boxes[3];
    }

    // Each of these loses a guess of its own, for the value that its loop ends with.
    static int atTheTop(int value) {
        Object[] boxes = {(char) value, (short) value, value, (long) value};
        if (value == 127) {
            kept = boxes;
        }
        return sum(boxes);
    }

    static int aboveTheTop(int value) {
        Object[] boxes = {(char) value, (short) value, value, (long) value};
        if (value == 128) {
            kept = boxes;
        }
        return sum(boxes);
    }

    static int atTheBottom(int value) {
        Object[] boxes = {(char) value, (short) value, value, (long) value};
        if (value == -128) {
            kept = boxes;
        }
        return sum(boxes);
    }

    static void show(long total, int value) {
        System.out.println(total + " " + kept[2] + ": " + (kept[0] == Character.valueOf((char) value)) + " "
                + (kept[1] == Short.valueOf((short) value)) + " " + (kept[2] == Integer.valueOf(value)) + " "
                + (kept[3] == Long.valueOf(value)));
    }

    public static void main(String[] args) {
        long total = sum(new Object[] {'a', (short) 1, 1, 1L});
        for (int turn = TURNS; turn >= 0; turn--) {
            total += atTheTop(127 + turn);
        }
        show(total, 127);
        for (int turn = TURNS; turn >= 0; turn--) {
            total += aboveTheTop(128 + turn);
        }
        show(total, 128);
        for (int turn = TURNS; turn >= 0; turn--) {
            total += atTheBottom(-128 + turn);
        }
        show(total, -128);
    }
}
