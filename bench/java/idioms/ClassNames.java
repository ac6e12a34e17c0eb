// Classes by name, and their names and annotations.
// options: -Xmx512m

public class ClassNames {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            Class<?> found = Class.forName(i % 2 == 0 ? "java.util.ArrayList" : "java.lang.Runnable");
            sum += found.getSimpleName().length() + found.getInterfaces().length;
            sum += found.isAnnotationPresent(FunctionalInterface.class) ? 1 : 0;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, ClassNames::work);
    }
}
