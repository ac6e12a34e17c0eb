// A debugger suspends one thread or all, stops one, and sees monitors and the heap.
// options: -Xbatch -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0
// with: Debugger.java

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;

public class ThreadsAndMonitors {
    static final class Lock {}

    static final Lock LOCK = new Lock();
    static final Lock[] OTHERS = {new Lock(), new Lock()};
    static final Error STOP = new Error("stopped");
    static volatile long turns;
    static volatile String result;

    static void spin(int mask) {
        long sum = 0;
        while ((sum & mask) == 0) {
            sum += 2;
            turns = sum;
        }
        result = "left the loop with the mask " + mask;
    }

    static void spinForever() {
        try {
            spin(1);
        } catch (Error e) {
            result = e.getMessage();
        }
    }

    static void whileSpinning(Runnable body) {
        turns = 0;
        Thread spinner = new Thread(body, "spinner");
        spinner.start();
        while (turns < 20_000_000) {
            Thread.yield();
        }
        Debugger.Stops.stopIf(true);
        awaitState(spinner, Thread.State.TERMINATED);
        Debugger.Stops.stopIf(true);
    }

    static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) {
            Thread.yield();
        }
    }

    static void contendAndWait() {
        synchronized (LOCK) {
            try {
                LOCK.wait(1);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static void holdLocks() {
        Thread contender = new Thread(ThreadsAndMonitors::contendAndWait, "contender");
        synchronized (LOCK) {
            synchronized (LOCK) {
                Debugger.Stops.stopIf(true);
                contender.start();
                awaitState(contender, Thread.State.BLOCKED);
                while (result != null) {
                    Thread.yield();
                }
                Debugger.Stops.stopIf(true);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Debugger.Stops.debugWith("ThreadsAndMonitors$Script", () -> {
            whileSpinning(() -> spin(1));
            whileSpinning(ThreadsAndMonitors::spinForever);
            holdLocks();
        });
    }

    static final class Script extends Debugger {
        Value field(String name) {
            ClassType type = type("ThreadsAndMonitors");
            return type.getValue(type.fieldByName(name));
        }

        ThreadReference named(String name) {
            return vm.allThreads().stream().filter(each -> each.name().equals(name)).findAny().get();
        }

        void run() throws Exception {
            suspend();
            awaitStop("stopping");
            named("spinner").stop((ObjectReference) field("STOP"));
            printResult("ThreadsAndMonitors");
            monitors();
        }

        void suspend() throws Exception {
            awaitStop("suspending");
            ThreadReference spinner = named("spinner");
            Value before = field("turns");
            Thread.sleep(20);
            System.out.println(spinner.isSuspended() + " " + spinner.suspendCount() + " still: " + before.equals(field("turns")));
            spinner.resume();
            while (before.equals(field("turns"))) {
                Thread.sleep(1);
            }
            spinner.suspend();
            long ahead = ((LongValue) get(spinner.frame(0), "sum")).value() - ((LongValue) field("turns")).value();
            System.out.println(spinner.frame(0).location().method().name() + " agrees: " + (ahead == 0 || ahead == 2));
            set(spinner.frame(0), "mask", vm.mirrorOf(-1));
            printResult("ThreadsAndMonitors");
        }

        void monitors() throws Exception {
            awaitStop("monitors");
            ObjectReference lock = (ObjectReference) field("LOCK");
            System.out.println("instances: " + lock.referenceType().instances(0).size());
            ObjectReference other = (ObjectReference) ((ArrayReference) field("OTHERS")).getValue(0);
            System.out.println("held by " + other.referringObjects(0).stream().map(each -> each.type().name()).toList());
            var enters = requests.createMonitorContendedEnterRequest();
            enters.addClassFilter("ThreadsAndMonitors");
            enters.enable();
            System.out.println("contends for " + show(next(MonitorContendedEnterEvent.class).monitor()) + ": " + thread.name());
            ThreadReference contender = thread;
            ClassType type = type("ThreadsAndMonitors");
            type.setValue(type.fieldByName("result"), null);

            next(BreakpointEvent.class);
            System.out.println(lock.owningThread().name() + " x" + lock.entryCount() + " at depth "
                + thread.ownedMonitorsAndFrames().get(0).stackDepth() + "; " + show(contender.currentContendedMonitor())
                + " " + contender.ownedMonitors());
            var entered = requests.createMonitorContendedEnteredRequest();
            var waits = requests.createMonitorWaitRequest();
            var waited = requests.createMonitorWaitedRequest();
            entered.addThreadFilter(contender);
            waits.addThreadFilter(contender);
            waited.addThreadFilter(contender);
            entered.enable();
            waits.enable();
            waited.enable();
            System.out.println("entered " + show(next(MonitorContendedEnteredEvent.class).monitor()));
            System.out.println("waits for " + next(MonitorWaitEvent.class).timeout());
            System.out.println("timed out: " + next(MonitorWaitedEvent.class).timedout());
        }
    }
}
