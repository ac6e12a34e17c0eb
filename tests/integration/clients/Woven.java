import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;

/** AspectJ weaves the aspect into it as it is loaded. */
public class Woven {
    @Aspect
    public static class Doubling {
        @Around("execution(int Woven.next(int))")
        public Object doubleIt(ProceedingJoinPoint call) throws Throwable { return 2 * (Integer) call.proceed(); }
    }

    static int next(int n) { return n + 1; }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            sum += next(1);
        }
        System.out.println(sum);
    }
}
