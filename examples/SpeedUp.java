import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Runs one program in two child VMs, interpreted and then compiled, and prints the speed-up. */
public class SpeedUp {
    private static final long RUN_NANOS = 3_000_000_000L;

    interface Shape {
        boolean contains(double x, double y);
    }

    record Circle(double x, double y, double radius) implements Shape {
        @Override
        public boolean contains(double px, double py) {
            return (px - x) * (px - x) + (py - y) * (py - y) <= radius * radius;
        }
    }

    record Square(double x, double y, double side) implements Shape {
        @Override
        public boolean contains(double px, double py) {
            return px >= x && px <= x + side && py >= y && py <= y + side;
        }
    }

    /** The program: how many points of a grid some random shapes cover. */
    static int coveredPoints() {
        Random random = new Random(1);
        List<Shape> shapes = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            shapes.add(new Circle(random.nextDouble(), random.nextDouble(), 0.07));
            shapes.add(new Square(random.nextDouble(), random.nextDouble(), 0.1));
        }
        int covered = 0;
        for (int point = 0; point < 200 * 200; point++) {
            if (anyContains(shapes, point % 200 / 200.0, point / 200 / 200.0)) {
                covered++;
            }
        }
        return covered;
    }

    static boolean anyContains(List<Shape> shapes, double x, double y) {
        for (Shape shape : shapes) {
            if (shape.contains(x, y)) {
                return true;
            }
        }
        return false;
    }

    /** Repeats the program for a while, and prints its answer and its best time. */
    static void measure() {
        long best = Long.MAX_VALUE;
        int answer = 0;
        for (long end = System.nanoTime() + RUN_NANOS; System.nanoTime() < end; ) {
            long start = System.nanoTime();
            answer = coveredPoints();
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(answer + " " + best);
    }

    static double measureInChild(String label, String mode) throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process child = new ProcessBuilder(java, mode, "-cp", System.getProperty("java.class.path"), "SpeedUp",
                "measure").redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String[] words = new String(child.getInputStream().readAllBytes()).trim().split(" ");
        if (child.waitFor() != 0) {
            throw new IllegalStateException("the " + label + " run ended with status " + child.exitValue());
        }
        double millis = Long.parseLong(words[1]) / 1e6;
        System.out.printf("  %-12s %8.2f ms   (answer %s)%n", label, millis, words[0]);
        return millis;
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            measure();
            return;
        }
        System.out.println("Covering a grid with shapes on " + System.getProperty("java.vm.name") + ", best round:");
        double interpreted = measureInChild("interpreted", "-Xint");
        double compiled = measureInChild("compiled", "-Xmixed");
        System.out.printf("  %-12s %8.1fx%n", "speed-up", interpreted / compiled);
    }
}
