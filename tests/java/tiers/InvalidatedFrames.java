// A class is loaded while compiled frames that rule it out are on the stack. Each must go on in the
// interpreter with its call's result, its removed objects and its monitors, or with the exception in flight.
// options: -Xbatch
// javac: -XDstringConcat=inline
import java.util.function.IntFunction;

public class InvalidatedFrames {
    static final int ROUNDS = 30_000;

    record Pair(long first, double second) {}

    static class A { int id() { return 1; } }

    static class B { int id() { return 1; } }

    static class C { int id() { return 1; } }

    static class D { int id() { return 1; } }

    static class LateA extends A { int id() { return 20; } }

    static class LateB extends B { int id() { return 30; } }

    static class LateC extends C { int id() { return 40; } }

    static class LateD extends D { int id() { return 50; } }

    static A a = new A();
    static B b = new B();
    static C c = new C();
    static D d = new D();

    /** Several kinds of hook share one call site, which keeps them out of the frames under test. */
    static Runnable[] hooks = {() -> { }, () -> { }, () -> { }, () -> { }};

    static Object late(String name) {
        try {
            return Class.forName("InvalidatedFrames$" + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static double withDouble(int depth, int i) {
        Pair pair = new Pair(i, depth * 0.5);
        if (depth == 0) {
            hooks[i & 3].run();
            return 0.25;
        }
        return withDouble(depth - 1, i) + a.id() + pair.first() + pair.second();
    }

    static String withReference(int depth, int i) {
        if (depth == 0) {
            hooks[i & 3].run();
            return "end";
        }
        return withReference(depth - 1, i) + b.id();
    }

    static long withMonitors(int depth, int i) {
        Object own = new Object();
        synchronized (own) {
            synchronized (InvalidatedFrames.class) {
                if (depth == 0) {
                    hooks[i & 3].run();
                    return 1L << 40;
                }
                return withMonitors(depth - 1, i) + c.id();
            }
        }
    }

    static int withException(int depth, int i) {
        if (depth == 0) {
            hooks[i & 3].run();
            return 1 / (i & 4);
        }
        try {
            return withException(depth - 1, i);
        } catch (ArithmeticException e) {
            if (depth < 4) {
                throw e;
            }
            return d.id();
        }
    }

    static void heatThenBreak(String label, IntFunction<Object> method, Runnable breaker) {
        for (int i = 0; i < ROUNDS; i++) {
            method.apply(i);
        }
        Object before = method.apply(0);
        Runnable harmless = hooks[0];
        hooks[0] = breaker;
        System.out.println(label + ": " + before + " then " + method.apply(0));
        hooks[0] = harmless;
    }

    public static void main(String[] args) {
        heatThenBreak("double", i -> withDouble(6, i), () -> a = (A) late("LateA"));
        heatThenBreak("reference", i -> withReference(6, i), () -> b = (B) late("LateB"));
        heatThenBreak("monitors", i -> withMonitors(6, i), () -> c = (C) late("LateC"));
        System.out.println("still held: " + Thread.holdsLock(InvalidatedFrames.class));
        heatThenBreak("exception", i -> withException(6, i), () -> d = (D) late("LateD"));
    }
}
