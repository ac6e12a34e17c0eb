// Steps, breakpoints, watchpoints and the events of methods, exceptions and classes, in code that has become hot.
// options: -Xbatch -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0
// with: Debugger.java Versions.java

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.function.IntSupplier;

public class StepsAndEvents {
    static long total;
    static int[] absent;
    int field;

    static int square(int n) {
        int product = n * n;
        return product;
    }

    static int sumOfSquares(boolean stops) {
        int sum = 0;
        Debugger.Stops.stopIf(stops);
        for (int i = 1; i <= 2; i++) {
            sum += square(i);
        }
        IntSupplier lambda = () -> 5;
        return sum + lambda.getAsInt();
    }

    static void loadConstants() {
        Debugger.Stops.stopIf(true);
        String word = "constant";
        long wide = 1L << 41;
        double real = 0.25;
        int large = 1 << 20;
        Class<?> type = StepsAndEvents.class;
    }

    static void useFields(StepsAndEvents object, boolean stops) {
        Debugger.Stops.stopIf(stops);
        object.field = 3;
        total = object.field + (1L << 40);
    }

    static void fail(int how) {
        if (how == 0) {
            throw new IllegalStateException();
        }
        absent[0] = 1;
    }

    static void catchTwo(boolean stops) {
        Debugger.Stops.stopIf(stops);
        for (int how = 0; how < 2; how++) {
            try {
                fail(how);
            } catch (RuntimeException e) {
                total++;
            }
        }
    }

    static void defineAndDrop() {
        new ClassLoader(null) {
            void run() {
                byte[] file = Versions.bytesOf("Passing");
                defineClass("Passing", file, 0, file.length).getDeclaredFields();
            }
        }.run();
    }

    static void scenario(java.util.function.Consumer<Boolean> body) {
        for (int i = 0; i < 30_000; i++) {
            body.accept(false);
        }
        body.accept(true);
    }

    public static void main(String[] args) throws Exception {
        Debugger.Stops.debugWith("StepsAndEvents$Script", () -> {
            for (int i = 0; i < 4; i++) {
                scenario(StepsAndEvents::sumOfSquares);
            }
            loadConstants();
            scenario(stops -> useFields(new StepsAndEvents(), stops));
            scenario(StepsAndEvents::catchTwo);
            Debugger.Stops.stopIf(true);
            Thread dying = new Thread(() -> fail(0), "dying");
            dying.setUncaughtExceptionHandler((thread, e) -> defineAndDrop());
            dying.start();
            while (dying.isAlive()) {
                Thread.yield();
            }
            dying = null;
            System.gc();
        });
    }

    static final class Script extends Debugger {
        void run() throws Exception {
            stepByLines();
            stepByInstructions();
            breakInHotCode();
            traceMethods();
            stepOverConstants();
            watchFields();
            catchExceptions();
            followThreadAndClass();
        }

        void stepByLines() throws Exception {
            awaitStop("steps");
            for (char kind : "uooiiiuooooooi".toCharArray()) {
                int depth = kind == 'u' ? StepRequest.STEP_OUT : kind == 'o' ? StepRequest.STEP_OVER : StepRequest.STEP_INTO;
                System.out.println(kind + " " + show(step(StepRequest.STEP_LINE, depth)));
            }
        }

        void stepByInstructions() throws Exception {
            awaitStop("instructions");
            for (int i = 0; i < 26; i++) {
                System.out.print(step(StepRequest.STEP_MIN, StepRequest.STEP_INTO).codeIndex() + " ");
            }
            System.out.println();
        }

        void breakInHotCode() throws Exception {
            awaitStop("breakpoints");
            // It lies within a sequence of instructions that the interpreter fuses.
            var request = requests.createBreakpointRequest(method("StepsAndEvents", "square").locationOfCodeIndex(2));
            request.enable();
            for (int i = 0; i < 2; i++) {
                next(BreakpointEvent.class);
                System.out.println(showLocals(thread.frame(0)) + " from " + showLocals(thread.frame(1)));
            }
            requests.deleteEventRequest(request);
        }

        void traceMethods() throws Exception {
            awaitStop("methods");
            var entries = requests.createMethodEntryRequest();
            var exits = requests.createMethodExitRequest();
            entries.addClassFilter("StepsAndEvents");
            exits.addClassFilter("StepsAndEvents");
            entries.enable();
            exits.enable();
            for (int i = 0; i < 7; i++) {
                LocatableEvent event = next(LocatableEvent.class);
                System.out.println(event instanceof MethodExitEvent exit
                    ? "left " + show(exit.location()) + " with " + exit.returnValue() : "entered " + show(event.location()));
            }
            entries.disable();
            exits.disable();
        }

        void stepOverConstants() throws Exception {
            awaitStop("constants");
            step(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
            for (int i = 0; i < 5; i++) {
                step(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
            }
            System.out.println(showLocals(thread.frame(0)));
        }

        void watchFields() throws Exception {
            awaitStop("fields");
            ClassType type = type("StepsAndEvents");
            requests.createModificationWatchpointRequest(type.fieldByName("field")).enable();
            requests.createAccessWatchpointRequest(type.fieldByName("field")).enable();
            requests.createModificationWatchpointRequest(type.fieldByName("total")).enable();
            for (int i = 0; i < 3; i++) {
                WatchpointEvent event = next(WatchpointEvent.class);
                System.out.println(show(event.location()) + " " + event.field().name() + " of " + show(event.object()) + " is "
                    + event.valueCurrent() + (event instanceof ModificationWatchpointEvent e ? " -> " + e.valueToBe() : ""));
            }
            requests.deleteEventRequests(requests.modificationWatchpointRequests());
            requests.deleteEventRequests(requests.accessWatchpointRequests());
        }

        void printException() throws Exception {
            ExceptionEvent event = next(ExceptionEvent.class);
            System.out.println(show(event.exception()) + " at " + show(event.location()) + ", caught at "
                + (event.catchLocation() == null ? "none" : show(event.catchLocation())));
        }

        void catchExceptions() throws Exception {
            awaitStop("exceptions");
            var request = requests.createExceptionRequest(type("java.lang.RuntimeException"), true, true);
            request.addClassFilter("StepsAndEvents");
            request.enable();
            printException();
            printException();
        }

        void followThreadAndClass() throws Exception {
            awaitStop("a thread and a class");
            requests.createThreadStartRequest().enable();
            var prepares = requests.createClassPrepareRequest();
            prepares.addClassFilter("Passing");
            prepares.enable();
            var unloads = requests.createClassUnloadRequest();
            unloads.addClassFilter("Passing");
            unloads.enable();
            ThreadReference started = next(ThreadStartEvent.class).thread();
            System.out.println("started " + started.name() + " in " + started.threadGroup().name());
            requests.deleteEventRequests(requests.threadStartRequests());
            var deaths = requests.createThreadDeathRequest();
            deaths.addThreadFilter(started);
            deaths.enable();
            printException();
            System.out.println("prepared " + next(ClassPrepareEvent.class).referenceType().name());
            System.out.println("ended " + next(ThreadDeathEvent.class).thread().name());
            System.out.println("unloaded " + next(ClassUnloadEvent.class).className());
        }
    }
}

class Passing {}
