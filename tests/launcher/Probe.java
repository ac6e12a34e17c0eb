import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Prints what the launcher's tests ask about: the name of the VM, and then the answer to a command. */
public class Probe {
    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("java.vm.name").split(" ")[0]);
        switch (args.length > 0 ? args[0] : "") {
            case "arguments" -> System.out.println(Arrays.asList(args).subList(1, args.length));
            case "property" -> System.out.println(System.getProperty(args[1]));
            case "processors" -> System.out.println(Runtime.getRuntime().availableProcessors());
            case "assertions" -> System.out.println(Probe.class.desiredAssertionStatus());
            case "signers" -> System.out.println(Probe.class.getSigners().length);
            case "resource" -> System.out.println(new String(Probe.class.getResourceAsStream(args[1]).readAllBytes()));
            case "child" -> runChild();
            case "nested" -> runNested(args[1]);
            case "exhaust" -> exhaustHeap();
            case "halt" -> Runtime.getRuntime().halt(7);
            case "deadlock" -> deadlock();
            case "hook" -> awaitSignal();
            default -> { }
        }
    }

    static void runChild() throws Exception {
        new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-server", "-cp",
                System.getProperty("java.class.path"), "Probe").inheritIO().start().waitFor();
    }

    /** Runs the copy of this class in a jar that is itself a resource. */
    static void runNested(String name) throws Exception {
        Path jar = Files.write(Path.of("unpacked.jar"), Probe.class.getResourceAsStream(name).readAllBytes());
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
            loader.loadClass("Probe").getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        }
    }

    static void exhaustHeap() {
        System.out.println("pid " + ProcessHandle.current().pid());
        System.out.println(new long[1 << 28].length);
    }

    static void awaitSignal() throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        System.out.println("ready");
        Thread.sleep(Long.MAX_VALUE);
    }

    static void deadlock() throws InterruptedException {
        Object left = new Object();
        Object right = new Object();
        Thread main = Thread.currentThread();
        Thread other = new Thread(() -> {
            synchronized (right) {
                awaitBlocked(main);
                synchronized (left) {
                    System.out.println("unreachable");
                }
            }
        }, "other");
        new Thread(() -> {
            awaitBlocked(other);
            System.out.println("ready");
        }).start();
        synchronized (left) {
            other.start();
            while (other.getState() != Thread.State.TIMED_WAITING) {
                Thread.yield();
            }
            synchronized (right) {
                System.out.println("unreachable");
            }
        }
    }

    static void awaitBlocked(Thread thread) {
        while (thread.getState() != Thread.State.BLOCKED) {
            java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
        }
    }
}
