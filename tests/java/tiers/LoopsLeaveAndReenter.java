// One activation leaves compiled code and enters it again many times. Its stack must not grow, and a class
// that is still being initialized must keep other threads out, in whatever tier.
// options: -Xbatch -Xss256k
// javac: -XDstringConcat=inline
public class LoopsLeaveAndReenter {
    static class Slow {
        static int value;
        static final Thread READER = new Thread(new Reader());

        static {
            for (int i = 0; i < 200_000; i++) {
                touch();
            }
            READER.start();
            for (int i = 0; i < 5_000_000; i++) {
                touch();
            }
        }

        static void increment() { value++; }
    }

    static class Reader implements Runnable {
        public void run() { System.out.println("another thread sees " + touch()); }
    }

    static int touch() {
        Slow.increment();
        return Slow.value;
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        int deepest = 0;
        for (int i = 0; i < 1_600_000; i++) {
            // Each case is new to the code that first meets it.
            switch (i / 200_000) {
                case 0 -> sum += i;
                case 1 -> sum ^= i;
                case 2 -> sum -= 3;
                case 3 -> sum += sum >> 40;
                case 4 -> sum *= 3;
                case 5 -> sum |= 1;
                case 6 -> sum += Long.bitCount(sum);
                default -> sum++;
            }
            if (i % 50_000 == 0) {
                deepest = Math.max(deepest, new Throwable().getStackTrace().length);
            }
        }
        System.out.println("sum " + sum + ", frames " + deepest);
        Slow.READER.join();
    }
}
