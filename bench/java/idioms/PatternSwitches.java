// A switch over the types of a sealed interface.
// jdk: 21
// options: -Xmx512m

public class PatternSwitches {
    sealed interface Shape {}
    record Circle(int radius) implements Shape {}
    record Box(int width, int height) implements Shape {}
    record Dot() implements Shape {}

    static final Shape[] SHAPES = {new Circle(2), new Box(2, 3), new Dot(), new Box(1, 1)};

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 10_000_000; i++) {
            sum += switch (SHAPES[i & 3]) {
                case Circle circle -> circle.radius();
                case Box(int width, int height) -> width * height;
                case Dot dot -> 1;
            };
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, PatternSwitches::work);
    }
}
