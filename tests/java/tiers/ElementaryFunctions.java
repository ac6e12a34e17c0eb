// Math's exp, log, pow, sin, cos and tan keep their special cases, stay near StrictMath, and are the same in
// every tier.

import java.util.Arrays;
import java.util.Random;

public class ElementaryFunctions {
    static final double[] SPECIAL = {Double.NaN, Double.NEGATIVE_INFINITY, -1, -0.0, 0.0, 1, Double.POSITIVE_INFINITY};

    static double[] results(double x, double y) {
        return new double[] {Math.exp(x), Math.log(x), Math.sin(x), Math.cos(x), Math.tan(x), Math.pow(x, y),
            Math.pow(x, 2)};
    }

    static double[] strictResults(double x, double y) {
        return new double[] {StrictMath.exp(x), StrictMath.log(x), StrictMath.sin(x), StrictMath.cos(x),
            StrictMath.tan(x), StrictMath.pow(x, y), StrictMath.pow(x, 2)};
    }

    static boolean isNear(double value, double strict) {
        boolean isExact = !Double.isFinite(strict) || strict == 0;
        return isExact ? Double.compare(value, strict) == 0 : Math.abs(value - strict) <= Math.ulp(strict);
    }

    public static void main(String[] args) {
        System.out.println("exp(1) is E: " + (Math.exp(1) == Math.E));
        System.out.println("whole powers are exact: " + Math.pow(10, 15) + " " + Math.pow(-3, 33));

        double[] values = Arrays.copyOf(SPECIAL, 30);
        Random random = new Random(1);
        for (int i = SPECIAL.length; i < values.length; i++) {
            values[i] = random.nextGaussian() * 10;
        }
        double[][][] first = new double[values.length][values.length][];
        int far = 0;
        int changed = 0;
        for (int round = 0; round < 300; round++) {
            for (int i = 0; i < values.length; i++) {
                for (int j = 0; j < values.length; j++) {
                    double[] results = results(values[i], values[j]);
                    if (round == 0) {
                        first[i][j] = results;
                        double[] strict = strictResults(values[i], values[j]);
                        for (int k = 0; k < strict.length; k++) {
                            far += isNear(results[k], strict[k]) ? 0 : 1;
                        }
                    }
                    changed += Arrays.equals(results, first[i][j]) ? 0 : 1;
                }
            }
        }
        System.out.println("far from StrictMath: " + far);
        System.out.println("changed once compiled: " + changed);
    }
}
