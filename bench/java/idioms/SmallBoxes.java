// Boxes of every primitive type, and the one-line methods of their classes.
// options: -Xmx512m

public class SmallBoxes {
    static final Object[] BOXES = new Object[8];

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 2_000_000; i++) {
            BOXES[0] = i % 3 == 0;
            BOXES[1] = (byte) i;
            BOXES[2] = Character.reverseBytes((char) i);
            BOXES[3] = Short.reverseBytes((short) i);
            BOXES[4] = (long) StrictMath.max(i, 100);
            BOXES[5] = (float) StrictMath.min(i, 100);
            BOXES[6] = i * 0.5;
            BOXES[7] = new String("box");
            float single = (Float) BOXES[5];
            sum += (Boolean) BOXES[0] ? (Byte) BOXES[1] + (Character) BOXES[2] : (Short) BOXES[3] + (Long) BOXES[4];
            sum += Float.isFinite(single) && !Float.isInfinite(single * i) ? (long) (double) (Double) BOXES[6] : 1;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, SmallBoxes::work);
    }
}
