// A debugger steps a virtual thread over its yields, and reads and suspends one that is parked.
// jdk: 21
// options: -Xbatch -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0
// with: Debugger.java

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.concurrent.Semaphore;

public class VirtualThreadDebugging {
    static final Semaphore GATE = new Semaphore(0);
    static Thread parked;
    static volatile String result;

    static void pause() {
        try {
            Thread.sleep(2);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    // So the library's mounting and unmounting is compiled.
    static void warmUp() {
        for (int i = 0; i < 30_000; i++) {
            Thread.yield();
        }
    }

    static void yielding() {
        int count = 0;
        Debugger.Stops.stopIf(true);
        Thread.yield();
        count++;
        pause();
        count++;
        result = "counted to " + count;
    }

    static void parking(long ticket) {
        String word = "waiting";
        GATE.acquireUninterruptibly();
        result = "went on";
    }

    static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) {
            pause();
        }
    }

    public static void main(String[] args) throws Exception {
        Debugger.Stops.debugWith("VirtualThreadDebugging$Script", () -> {
            awaitState(Thread.startVirtualThread(VirtualThreadDebugging::warmUp), Thread.State.TERMINATED);
            Debugger.Stops.stopIf(true);
            awaitState(Thread.ofVirtual().name("stepped").start(VirtualThreadDebugging::yielding), Thread.State.TERMINATED);
            Debugger.Stops.stopIf(true);

            parked = Thread.startVirtualThread(() -> parking(1L << 33));
            awaitState(parked, Thread.State.WAITING);
            Debugger.Stops.stopIf(true);
            GATE.release();
            for (int i = 0; i < 20; i++) {
                pause();
            }
            Debugger.Stops.stopIf(true);
            awaitState(parked, Thread.State.TERMINATED);
            Debugger.Stops.stopIf(true);
        });
    }

    static final class Script extends Debugger {
        void run() throws Exception {
            stepOverYields();
            suspendParked();
        }

        void stepOverYields() throws Exception {
            awaitStop("stepping");
            requests.createThreadStartRequest().enable();
            ThreadReference started;
            do {
                started = next(ThreadStartEvent.class).thread();
            } while (!started.isVirtual());
            requests.deleteEventRequests(requests.threadStartRequests());
            var deaths = requests.createThreadDeathRequest();
            deaths.addThreadFilter(started);
            deaths.enable();
            next(BreakpointEvent.class);
            System.out.println(thread.name() + " " + thread.equals(started) + " in " + thread.threadGroup().name());
            step(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
            for (int i = 0; i < 4; i++) {
                System.out.println(show(step(StepRequest.STEP_LINE, StepRequest.STEP_OVER)) + " " + showLocals(thread.frame(0)));
            }
            set(thread.frame(0), "count", vm.mirrorOf(40));
            System.out.println("ended " + next(ThreadDeathEvent.class).thread().name());
            printResult("VirtualThreadDebugging");
        }

        void suspendParked() throws Exception {
            awaitStop("parked");
            ClassType type = type("VirtualThreadDebugging");
            ThreadReference parked = (ThreadReference) type.getValue(type.fieldByName("parked"));
            parked.suspend();
            System.out.println(showLocals(frameOf(parked, "parking")) + " " + (parked.status() == ThreadReference.THREAD_STATUS_WAIT));
            printResult("VirtualThreadDebugging");
            System.out.println(showLocals(frameOf(parked, "parking")));
            parked.resume();
            printResult("VirtualThreadDebugging");
        }
    }
}
