// Parked virtual threads keep the old code of their frames through collections, and call the new.
// jdk: 21
// with: Versions.java

import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

public class RedefinedWhileParked {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    public static void main(String[] args) throws Exception {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        List<FutureTask<String>> tasks = new ArrayList<>();
        for (String model : List.of("Sleeper2", "Sleeper3", "Sleeper1", "Sleeper2")) {
            for (int i = 0; i < 20_000; i++) {
                Sleeper1.around(() -> {});
            }
            CountDownLatch inside = new CountDownLatch(1);
            FutureTask<String> task = new FutureTask<>(() -> Sleeper1.around(() -> {
                inside.countDown();
                gate.join();
            }));
            Thread thread = Thread.startVirtualThread(task);
            tasks.add(task);
            inside.await();
            while (thread.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
            instrumentation.redefineClasses(Versions.like(model, Sleeper1.class));
            System.gc();
        }
        gate.complete(null);
        for (FutureTask<String> task : tasks) {
            System.out.println(task.get());
        }
    }
}

class Sleeper1 {
    static String name() { return "one"; }

    static String around(Runnable inside) {
        inside.run();
        return "began in one, called ".concat(name());
    }
}

class Sleeper2 {
    static String name() { return "two"; }

    static String around(Runnable inside) {
        StringBuilder text = new StringBuilder("began in two");
        inside.run();
        return text.append(", called ").append(name()).toString();
    }
}

class Sleeper3 {
    static String name() { return "three"; }

    static String around(Runnable inside) {
        inside.run();
        return String.join(" ", "began in three, called", name());
    }
}
