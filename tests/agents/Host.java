import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** The program that agents_test.py loads agents into, and also its Java agent. */
public class Host {
    static Instrumentation instrumentation;
    static long sum;

    static native int answerOfAgent();

    public static void premain(String options, Instrumentation given) {
        System.out.println("premain with " + options);
        instrumentation = given;
    }

    public static void agentmain(String options, Instrumentation given) {
        System.out.println("agentmain with " + options);
    }

    static final class Changing {
        static int letter() { return "version A".charAt(8); }
    }

    static void printMemory() throws Exception {
        long metadata = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getName().equals("Metaspace")).findAny().get().getUsage().getUsed();
        System.out.println(metadata + " " + Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
    }

    /** Each version is run, and some are compiled. */
    static void redefineOften() throws Exception {
        byte[] first = Versions.bytesOf(Changing.class.getName());
        for (int round = 1; round <= 12_000; round++) {
            char letter = (char) ('A' + round % 26);
            instrumentation.redefineClasses(
                new ClassDefinition(Changing.class, Versions.replace(first, "version A", "version " + letter)));
            for (int call = 0; call < (round % 100 == 0 ? 50_000 : 1); call++) {
                if (Changing.letter() != letter) {
                    throw new AssertionError("old code ran in round " + round);
                }
            }
            if (round % 1000 == 0) {
                printMemory();
            }
        }
    }

    static int watched(int n) {
        int twice = n * 2;
        return twice;
    }

    static int bystander(int n) { return n + 1; }

    static void stopHere() {}

    static void work() {
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < 20_000; i++) {
                sum += watched(i) + bystander(i);
            }
            stopHere();
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "greet" -> System.out.println("main");
            case "native" -> System.out.println(answerOfAgent());
            case "exhaust" -> {
                try {
                    System.out.println(new long[100_000_000].length);
                } catch (OutOfMemoryError e) {
                    System.out.println("caught");
                }
            }
            case "wait" -> {
                System.out.println("ready");
                System.in.read();
            }
            case "attach" -> VirtualMachine.attach("" + ProcessHandle.current().pid()).loadAgent(args[1], "self");
            case "redefine" -> redefineOften();
            case "work" -> work();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
