import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;

/** Each probe rests on one kind of fact. The tests compile variants of the classes at the end. */
public class Probes implements Runnable {
    static final MethodHandle NEGATE = negation();
    static final int TURNS = Integer.getInteger("turns", 1000);

    static MethodHandle negation() {
        try {
            return MethodHandles.lookup().findStatic(Math.class, "negateExact", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int unrelated(int x) {
        return (int) StrictMath.atan(x);
    }

    static int callee(int x) {
        return Helper.step(x);
    }

    static int constant(int x) {
        return x + Limits.MOST;
    }

    static int salted(int x) {
        return x + Salt.VALUE;
    }

    static int layout(Point point) {
        return point.y;
    }

    static int inherited(Derived derived) {
        return derived.own;
    }

    static int virtual(Shape shape) {
        return shape.sides();
    }

    static int lambda(int x) {
        IntUnaryOperator add = y -> x + y;
        return add.applyAsInt(2);
    }

    static int handle(int x) throws Throwable {
        return (int) NEGATE.invokeExact(x);
    }

    static int generated(IntUnaryOperator proxy) {
        return proxy.applyAsInt(3);
    }

    static int guessing(int x) {
        return x < 0 ? -1 : 1;
    }

    public void run() {
        try {
            Shape shape = (Shape) Class.forName(System.getProperty("shape", "Shape")).getDeclaredConstructor().newInstance();
            Class<?>[] interfaces = {IntUnaryOperator.class};
            var proxy = (IntUnaryOperator) Proxy.newProxyInstance(getClass().getClassLoader(), interfaces, (self, method, arguments) -> 7);
            int pivot = Integer.getInteger("pivot", Integer.MAX_VALUE);
            long[] sums = new long[12];
            for (int x = 0; x < TURNS; x++) {
                int[] results = {Own.body(x), unrelated(x), callee(x), constant(x), salted(x), layout(new Point()),
                    inherited(new Derived()), virtual(shape), lambda(x), handle(x), generated(proxy), guessing(pivot - x)};
                for (int index = 0; index < sums.length; index++) {
                    sums[index] += results[index];
                }
            }
            System.out.println(java.util.Arrays.toString(sums));
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}

class Own {
    static int body(int x) {
        return x + 1;
    }
}

class Helper {
    static int step(int x) {
        return x * 2;
    }
}

class Limits {
    static final int MOST = Integer.parseInt("10");
}

class Salt {
    static final int VALUE = Integer.getInteger("salt", 0);
}

class Point {
    int y = 5;
}

class Base {}

class Derived extends Base {
    int own = 6;
}

class Shape {
    int sides() {
        return 0;
    }
}

class Square extends Shape {
    int sides() {
        return 4;
    }
}
