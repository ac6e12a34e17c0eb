import java.util.Arrays;

public class Calculator {
    static int sum(String... numbers) {
        return Arrays.stream(numbers).mapToInt(Integer::parseInt).sum();
    }

    public static void main(String[] args) {
        System.out.println("sum " + sum(args) + " on " + System.getProperty("java.vm.name"));
    }
}
