// Small arrays of two and three dimensions.
// options: -Xmx512m

public class Matrices {
    static Object last;

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 500_000; i++) {
            int[][] plane = new int[2 + i % 3][4];
            double[][][] space = new double[2][2][2];
            last = i % 2 == 0 ? plane : space;
            sum += plane.length + space[1].length;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, Matrices::work);
    }
}
