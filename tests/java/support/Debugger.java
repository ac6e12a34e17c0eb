import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/**
 * A case is the debuggee, so that it runs in the tier under test. It starts a subclass of this in another process,
 * which attaches through JDI and does the printing.
 */
abstract class Debugger {
    /** The debuggee's side. */
    static final class Stops {
        static volatile boolean isAttached;
        static int count;

        /** It holds a breakpoint, while its callers may be compiled. */
        static void stopIf(boolean stops) {
            if (stops) {
                count++;
            }
        }

        static void debugWith(String debugger, Runnable program) throws Exception {
            Process process = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp",
                System.getProperty("java.class.path"), "Debugger", debugger, "" + ProcessHandle.current().pid())
                .inheritIO().start();
            while (!isAttached && process.isAlive()) {
                Thread.sleep(5);
            }
            program.run();
            System.exit(process.waitFor());
        }
    }

    VirtualMachine vm;
    EventRequestManager requests;
    ThreadReference thread;  // That of the last event.
    private final Deque<Event> events = new ArrayDeque<>();
    private EventSet lastSet;

    abstract void run() throws Exception;

    public static void main(String[] args) throws Exception {
        Debugger debugger = (Debugger) Class.forName(args[0]).getDeclaredConstructor().newInstance();
        debugger.attach(args[1]);
        try {
            debugger.run();
            debugger.vm.dispose();
        } catch (Throwable e) {
            e.printStackTrace();
            debugger.vm.exit(1);
        }
    }

    private void attach(String pid) throws Exception {
        var connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(each -> each.name().endsWith("ProcessAttach")).findAny().get();
        var arguments = connector.defaultArguments();
        arguments.get("pid").setValue(pid);
        vm = connector.attach(arguments);
        requests = vm.eventRequestManager();
        ClassType stops = type("Debugger$Stops");
        requests.createBreakpointRequest(method("Debugger$Stops", "stopIf").allLineLocations().get(1)).enable();
        stops.setValue(stops.fieldByName("isAttached"), vm.mirrorOf(true));
    }

    ClassType type(String name) { return (ClassType) vm.classesByName(name).get(0); }

    Method method(String className, String name) { return type(className).methodsByName(name).get(0); }

    /** Lets the program go on from the last event, unless others came with that. */
    <T extends Event> T next(Class<T> kind) throws InterruptedException {
        if (events.isEmpty()) {
            if (lastSet != null) {
                lastSet.resume();
            }
            lastSet = vm.eventQueue().remove();
            events.addAll(lastSet);
        }
        if (events.peek() instanceof LocatableEvent located) {
            thread = located.thread();
        }
        return kind.cast(events.remove());
    }

    void awaitStop(String title) throws InterruptedException {
        next(BreakpointEvent.class);
        System.out.println("-- " + title);
    }

    Location step(int size, int depth) throws InterruptedException {
        StepRequest request = requests.createStepRequest(thread, size, depth);
        List.of("java.*", "jdk.*", "sun.*").forEach(request::addClassExclusionFilter);
        request.enable();
        Location location = next(StepEvent.class).location();
        requests.deleteEventRequest(request);
        return location;
    }

    /** Lines count from the method's first. */
    static String show(Location location) throws AbsentInformationException {
        Method method = location.method();
        String name = method.name().replaceAll("\\$\\d+$", "");  // Each javac numbers lambdas in its own way.
        if (location.lineNumber() < 0) {
            return name;
        }
        return name + "+" + (location.lineNumber() - method.allLineLocations().get(0).lineNumber());
    }

    static String show(Value value) {
        if (value instanceof ArrayReference array) {
            return array.getValues().toString();
        }
        return value instanceof ObjectReference object && !(value instanceof StringReference)
            ? object.referenceType().name() : String.valueOf(value);
    }

    static String showLocals(StackFrame frame) throws AbsentInformationException {
        StringJoiner text = new StringJoiner(" ", frame.location().method().name() + ": ", "");
        for (LocalVariable variable : frame.visibleVariables()) {
            text.add(variable.name() + "=" + show(frame.getValue(variable)));
        }
        return text.toString();
    }

    static Value get(StackFrame frame, String name) throws AbsentInformationException {
        return frame.getValue(frame.visibleVariableByName(name));
    }

    static void set(StackFrame frame, String name, Value value) throws Exception {
        frame.setValue(frame.visibleVariableByName(name), value);
    }

    static StackFrame frameOf(ThreadReference thread, String methodName) throws IncompatibleThreadStateException {
        return thread.frames().stream().filter(frame -> frame.location().method().name().equals(methodName))
            .findFirst().get();
    }

    /** What the program has put in the field `result` by its next stop. */
    void printResult(String className) throws InterruptedException {
        next(BreakpointEvent.class);
        System.out.println("result " + type(className).getValue(type(className).fieldByName("result")));
    }
}
