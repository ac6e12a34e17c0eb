// Every way of reaching a method finds its new code, while an activation keeps the code that it began with.
// with: Versions.java

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

public class Redefinition {
    static final MethodHandle HANDLE;
    static Instrumentation instrumentation;
    static volatile long turns;

    static {
        try {
            HANDLE = MethodHandles.lookup().findStatic(Subject1.class, "number", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    static void become(String model) {
        try {
            instrumentation.redefineClasses(Versions.like(model, Subject1.class));
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static String describe(Subject1 subject, Method reflected, Supplier<String> lambda) throws Throwable {
        Supplier<String> asInterface = subject;
        return String.join(" ", "" + Subject1.number(), "" + (int) HANDLE.invokeExact(), "" + reflected.invoke(null),
            subject.get(), asInterface.get(), lambda.get(), new Subject1().made, subject.made, Subject1.kept,
            Subject1.class.getAnnotation(Label.class).value(),
            Subject1.class.getDeclaredMethod("number").getAnnotation(Label.class).value());
    }

    static void everyWay() throws Throwable {
        Subject1 subject = new Subject1() {};
        Method reflected = Subject1.class.getDeclaredMethod("number");
        Supplier<String> lambda = Subject1.lambda();
        for (String model : new String[] {"Subject2", "Subject1"}) {
            for (int i = 0; i < 300; i++) {
                describe(subject, reflected, lambda);
            }
            become(model);
            System.out.println(describe(subject, reflected, lambda));
        }
    }

    static void runningFrames() {
        System.out.println(Subject1.around(() -> {
            become("Subject2");
            System.gc();
            System.out.println(Subject1.around(() -> become("Subject1")));
            System.gc();
        }));
    }

    /** The loop ends only if the code in which `number` is inlined is left. */
    static void inlinedInALoop() throws InterruptedException {
        CountDownLatch hot = new CountDownLatch(1);
        Thread spinner = new Thread(() -> {
            while (Subject1.number() == 1) {
                if (++turns == 2_000_000) {
                    hot.countDown();
                }
            }
        });
        spinner.start();
        hot.await();
        become("Subject2");
        spinner.join();
        System.out.println("the loop saw " + Subject1.number());
    }

    static void oldBacktrace() {
        Throwable thrown = Subject1.failure();
        become("Subject1");
        become("Subject2");
        System.gc();
        System.out.println(thrown.getMessage() + " in " + thrown.getStackTrace()[0].getMethodName());
        System.out.println(Subject1.failure().getStackTrace()[0]);
    }

    static void beforeInitialization() throws Exception {
        instrumentation.redefineClasses(Versions.like("Late2", Late1.class), Versions.like("Subject1", Subject1.class));
        System.out.println(Late1.computed + " " + Subject1.number());
    }

    public static void main(String[] args) throws Throwable {
        everyWay();
        runningFrames();
        inlinedInALoop();
        oldBacktrace();
        beforeInitialization();
    }
}

@Retention(RetentionPolicy.RUNTIME)
@interface Label {
    String value();
}

@Label("class-1")
class Subject1 implements Supplier<String> {
    static String kept = "kept-1";
    final String made = new String("made-1");

    @Label("method-1")
    static int number() { return 1; }

    public String get() { return "get-1"; }

    static Supplier<String> lambda() { return () -> "lambda-1"; }

    static String around(Runnable inside) {
        inside.run();
        return "around-1 " + number();
    }

    static Throwable failure() { return new Throwable("failure-1"); }
}

@Label("class-2")
class Subject2 implements Supplier<String> {
    static String kept = "kept-2";
    final String made = new String("made-2");

    static Throwable failure() { return new Throwable("failure-2"); }

    static String around(Runnable inside) {
        long[] more = {2};
        inside.run();
        return "around-" + more[0] + " " + number();
    }

    static Supplier<String> lambda() { return () -> "lambda-2"; }

    public String get() { return "get-2"; }

    @Label("method-2")
    static int number() { return 2; }
}

class Late1 {
    static String computed = "late-1";
}

class Late2 {
    static String computed = "late-2";
}
