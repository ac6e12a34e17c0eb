// A debugger reads and sets locals, pops frames and forces returns, in code that has become hot.
// options: -Xbatch -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0
// with: Debugger.java Versions.java

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

public class EditingFrames {
    static final Object LOCK = new Object();
    static String result;
    static int calls;

    static final class Point {
        int x;

        Point(int x) { this.x = x; }
    }

    static long inner(Point point, double unused, boolean stops) {
        long wide = point.x * 2L;
        Debugger.Stops.stopIf(stops);
        return wide + point.x;
    }

    static long outer(int seed, boolean stops) {
        Point point = new Point(seed);
        int[] pair = {seed, -seed};
        String neverRead = "idle";
        float constant = 1.5f;
        int added = 100;
        return inner(point, seed / 2.0, stops) + added + pair[1];
    }

    static int counted(int value, boolean stops) {
        calls++;
        synchronized (LOCK) {
            Debugger.Stops.stopIf(stops);
        }
        return value + 1;
    }

    static int caller(int value, boolean stops) { return 1000 + counted(value * 2, stops); }

    static String describe(String text, long number) { return text + number; }

    static void scenario(Function<Boolean, Object> body) {
        for (int i = 0; i < 30_000; i++) {
            body.apply(false);
        }
        calls = 0;
        result = body.apply(true) + " calls=" + calls + " locked=" + Thread.holdsLock(LOCK);
        Debugger.Stops.stopIf(true);
    }

    public static void main(String[] args) throws Exception {
        Debugger.Stops.debugWith("EditingFrames$Script", () -> {
            scenario(stops -> outer(7, stops));
            scenario(stops -> outer(7, stops));
            for (int i = 0; i < 3; i++) {
                scenario(stops -> caller(5, stops));
            }
            scenario(Swapped1::run);
        });
    }

    static final class Script extends Debugger {
        void run() throws Exception {
            List<java.util.concurrent.Callable<?>> scenarios =
                List.of(this::read, this::write, this::pop, this::returnEarly, this::invoke, this::swap);
            for (var scenario : scenarios) {
                scenario.call();
                printResult("EditingFrames");
            }
        }

        Void read() throws Exception {
            awaitStop("reading");
            System.out.println(showLocals(thread.frame(1)));
            System.out.println(showLocals(thread.frame(2)));
            System.out.println("one point: " + get(thread.frame(1), "point").equals(get(thread.frame(2), "point")));
            return null;
        }

        Void write() throws Exception {
            awaitStop("writing");
            set(thread.frame(1), "wide", vm.mirrorOf(1L << 40));
            set(thread.frame(2), "added", vm.mirrorOf(200));
            set(thread.frame(2), "neverRead", vm.mirrorOf("changed"));
            ObjectReference point = (ObjectReference) get(thread.frame(2), "point");
            point.setValue(point.referenceType().fieldByName("x"), vm.mirrorOf(50));
            ((ArrayReference) get(thread.frame(2), "pair")).setValue(1, vm.mirrorOf(3));
            System.out.println(showLocals(thread.frame(1)));
            System.out.println(showLocals(thread.frame(2)));
            return null;
        }

        Void pop() throws Exception {
            awaitStop("popping");
            set(thread.frame(1), "value", vm.mirrorOf(40));
            thread.popFrames(thread.frame(1));
            System.out.println(show(thread.frame(0).location()) + " owns " + thread.ownedMonitors().size());
            next(BreakpointEvent.class);
            System.out.println(showLocals(thread.frame(1)));
            return null;
        }

        Void returnEarly() throws Exception {
            awaitStop("returning early");
            step(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
            thread.forceEarlyReturn(vm.mirrorOf(-1));
            return null;
        }

        Void invoke() throws Exception {
            awaitStop("invoking");
            System.out.println(type("EditingFrames").invokeMethod(thread, method("EditingFrames", "describe"),
                List.of(vm.mirrorOf("n="), vm.mirrorOf(5L)), 0));
            ClassType integer = type("java.lang.Integer");
            try {
                integer.invokeMethod(thread, integer.concreteMethodByName("parseInt", "(Ljava/lang/String;)I"),
                    List.of(vm.mirrorOf("x")), ClassType.INVOKE_SINGLE_THREADED);
            } catch (InvocationException e) {
                System.out.println(show(e.exception()));
            }
            ClassType point = type("EditingFrames$Point");
            ObjectReference made = point.newInstance(thread, point.methods().get(0), List.of(vm.mirrorOf(9)), 0);
            System.out.println(made.getValue(point.fieldByName("x")));
            return null;
        }

        Void swap() throws Exception {
            awaitStop("swapping");
            vm.redefineClasses(
                Map.of(type("Swapped1"), Versions.replace(Versions.bytesOf("Swapped2"), "Swapped2", "Swapped1")));
            System.out.println("obsolete: " + thread.frame(1).location().method().isObsolete());
            thread.popFrames(thread.frame(1));
            next(BreakpointEvent.class);
            System.out.println(showLocals(thread.frame(1)));
            return null;
        }
    }
}

class Swapped1 {
    static String run(boolean stops) {
        Debugger.Stops.stopIf(stops);
        return "old";
    }
}

class Swapped2 {
    static String run(boolean stops) {
        String added = "new";
        Debugger.Stops.stopIf(stops);
        return added;
    }
}
