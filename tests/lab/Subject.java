// A program with a hot method, a cold one, an inlined one, and a guess that fails halfway.
public class Subject {
    interface Shape {
        int area(int scale);
    }

    static int mix(int value) {
        return value * 31 + (value >>> 7);
    }

    static int hot(Shape shape, int seed) {
        for (int i = 0; i < 20; i++) {
            seed = mix(seed + shape.area(i));
        }
        return seed;
    }

    static int cold(int value) {
        return value + 1;
    }

    public static void main(String[] args) {
        int result = cold(0);
        Shape shape = scale -> scale * scale;
        for (int turn = 0; turn < 300_000; turn++) {
            if (turn == 150_000) {
                shape = scale -> scale * 3;
            }
            result = hot(shape, result);
        }
        System.out.println(args.length == 0 ? result : System.getProperty(args[0]));
    }
}
