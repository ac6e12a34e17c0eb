/** Updates that change only some bytes of a variable, and longs that are made of halves. */
public class Widths {
    static class Checked {
        int flags;
        long wide;
        final int[] ints = new int[4];
        final char[] chars = new char[4];
        final long[] longs = new long[4];

        void toggleField() { flags ^= 0x100; }
        void setBitOfLong() { wide |= 1L << 40; }
        void clearBitOfElement() { ints[1] &= ~0x10000; }
        void toggleChar() { chars[1] ^= 0x100; }
        void replaceByte(byte value) { flags = flags & ~0xff00 | (value & 0xff) << 8; }
        void joinHalves(float low, int high) { longs[1] = Float.floatToRawIntBits(low) & 0xffffffffL | (long) high << 32; }
    }

    public static void main(String[] arguments) {
        Checked checked = new Checked();
        for (int round = 0; round < 100; round++) {
            checked.toggleField();
            checked.setBitOfLong();
            checked.clearBitOfElement();
            checked.toggleChar();
            checked.replaceByte((byte) round);
            checked.joinHalves(round, round);
        }
    }
}
