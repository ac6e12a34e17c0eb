import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Prints what must follow each run's own surroundings, or the answer to a command. */
public class Surroundings {
    public static void main(String[] args) throws Throwable {
        switch (args.length > 0 ? args[0] : "") {
            case "order" -> System.out.println(Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
            case "optional" -> System.out.println(Optional.empty());
            case "handles" -> useHandles();
            case "loader" -> new Watcher().loadClass("Surroundings$Guest").getMethod("run").invoke(null);
            default -> describe();
        }
    }

    static void describe() {
        Module base = Object.class.getModule();
        Module own = Surroundings.class.getModule();
        ModuleLayer layer = ModuleLayer.boot();
        System.out.println("property " + System.getProperty("colour"));
        System.out.println("locale " + Locale.getDefault());
        System.out.println("encoding " + Charset.defaultCharset() + " " + System.getProperty("native.encoding"));
        System.out.println("zone " + ZoneId.systemDefault());
        System.out.println("folder " + Path.of("").toAbsolutePath().getFileName());
        System.out.println("variable " + System.getenv("COLOUR"));
        System.out.println("heap " + (Runtime.getRuntime().maxMemory() >> 20));
        System.out.println("assertions " + Surroundings.class.desiredAssertionStatus() + " " + Set.class.desiredAssertionStatus());
        System.out.println("cache " + (Integer.valueOf(500) == Integer.valueOf(500)));
        System.out.println("modules " + layer.findModule("java.sql").isPresent() + " "
            + layer.findModule("jdk.incubator.vector").isPresent());
        System.out.println("access " + base.isOpen("java.lang", own) + " " + base.isExported("sun.nio.ch", own) + " "
            + layer.findModule("java.logging").map(logging -> logging.canRead(own)).orElse(false));
        System.out.println("appended " + (ClassLoader.getPlatformClassLoader().getResource("Surroundings.class") != null));
        System.out.println("leftovers " + System.getProperties().keySet().stream()
            .filter(name -> name.toString().startsWith("jdk.module.add")).count());
    }

    static String join(char first, double second, String third, long fourth, float fifth) {
        return third + first + second + fourth + fifth;
    }

    static void useHandles() throws Throwable {
        MethodHandle join = MethodHandles.lookup().findStatic(Surroundings.class, "join",
            MethodType.methodType(String.class, char.class, double.class, String.class, long.class, float.class));
        MethodHandle bound = MethodHandles.insertArguments(MethodHandles.insertArguments(join, 3, 4L, 5f), 1, 2.5);
        MethodHandle filtered = MethodHandles.filterReturnValue(bound,
            MethodHandles.publicLookup().findVirtual(String.class, "toUpperCase", MethodType.methodType(String.class)));
        System.out.println(MethodHandles.permuteArguments(filtered,
            MethodType.methodType(String.class, String.class, char.class), 1, 0).invoke("text", 'c'));
        System.out.println(filtered.asSpreader(Object[].class, 2).invoke(new Object[] {'d', "more"}));
    }

    /** Defines the guest's classes itself, and tells of all that it is asked for. */
    static class Watcher extends ClassLoader {
        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            System.out.println("asked for " + name);
            if (!name.startsWith("Surroundings")) return super.loadClass(name);
            try (var in = getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static class Shape {
        static { System.out.println("Shape is initialized"); }
    }

    static class Circle extends Shape {
        static { System.out.println("Circle is initialized"); }
    }

    static class Square extends Shape {}

    record Pair(Square left, int right) {}

    public static class Guest {
        static Shape either(boolean isRound) {
            return isRound ? new Circle() : new Square();
        }

        public static void run() {
            Supplier<Shape> maker = Circle::new;
            System.out.println("made " + (maker.get() != either(true)) + new Pair(null, 1));
        }
    }
}
