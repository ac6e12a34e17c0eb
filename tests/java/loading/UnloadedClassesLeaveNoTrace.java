// What must survive the unloading of classes, and what must not hold it up: a running method, a stack trace, a
// hot call site, an interface's only implementor, and metadata that grows while the heap stays calm.
// options: -Xmx1g -Xmn400m

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.function.IntSupplier;

public class UnloadedClassesLeaveNoTrace {
    public interface Shape {
        int sides();
    }

    public static class Square implements Shape {
        @Override
        public int sides() {
            return 4;
        }
    }

    public static class Triangle implements Shape {
        @Override
        public int sides() {
            return 3;
        }
    }

    public static class Collecting implements IntSupplier {
        static int value = 7;

        @Override
        public int getAsInt() {
            return collectAndRead();
        }

        static int collectAndRead() {
            System.gc();
            return value;
        }
    }

    public static class Throwing implements Runnable {
        @Override
        public void run() {
            throw new IllegalStateException();
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] file) {
            return defineClass(null, file, 0, file.length);
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("a running method keeps its class: " + ((IntSupplier) fresh("Collecting")).getAsInt());

        Throwable thrown = thrownByFreshClass();
        for (int i = 0; i < 50; i++) {
            fresh("Collecting");
            System.gc();
        }
        System.out.println("a stack trace outlives the loader: " + thrown.getStackTrace()[0].getMethodName());

        for (String name : new String[] {"Square", "Triangle", "Square"}) {
            System.out.println(name + " unloaded: " + isUnloaded(heatCallSite(name)));
        }

        // In all, these are more than the address range for metadata holds.
        byte[] large = withPadding(bytesOf("Square"), 1 << 20);
        for (int i = 0; i < 1100; i++) {
            MethodHandles.lookup().defineHiddenClass(large, false);
        }
        System.out.println("large hidden classes come and go");
    }

    static WeakReference<Class<?>> heatCallSite(String name) throws Exception {
        Shape shape = (Shape) fresh(name);
        int sum = 0;
        for (int i = 0; i < 300_000; i++) {
            sum += sidesOf(shape);
        }
        System.out.println(name + " sides: " + sum);
        return new WeakReference<>(shape.getClass());
    }

    static int sidesOf(Shape shape) {
        return shape.sides();
    }

    static boolean isUnloaded(WeakReference<Class<?>> reference) throws InterruptedException {
        // A compilation that is under way may hold the class for a while.
        for (int i = 0; i < 1000 && reference.get() != null; i++) {
            System.gc();
            Thread.sleep(10);
        }
        return reference.get() == null;
    }

    static Throwable thrownByFreshClass() throws Exception {
        try {
            ((Runnable) fresh("Throwing")).run();
            return null;
        } catch (IllegalStateException e) {
            return e;
        }
    }

    static Object fresh(String name) throws Exception {
        return new Loader().define(bytesOf(name)).getConstructor().newInstance();
    }

    static byte[] bytesOf(String name) throws IOException {
        try (InputStream in = ClassLoader.getSystemResourceAsStream("UnloadedClassesLeaveNoTrace$" + name + ".class")) {
            return in.readAllBytes();
        }
    }

    /** Adds unused Utf8 entries at the end of the constant pool. */
    static byte[] withPadding(byte[] file, int bytes) {
        ByteBuffer in = ByteBuffer.wrap(file).position(10);
        int count = in.getShort(8);
        for (int index = 1; index < count; index++) {
            int tag = in.get();
            int size = tag == 1 ? in.getShort() : tag == 7 ? 2 : 4;
            in.position(in.position() + size);
        }
        byte[] text = "x".repeat(1 << 15).getBytes();
        int added = bytes / text.length;
        ByteBuffer out = ByteBuffer.allocate(file.length + added * (3 + text.length));
        out.put(file, 0, in.position()).putShort(8, (short) (count + added));
        for (int i = 0; i < added; i++) {
            out.put((byte) 1).putShort((short) text.length).put(text);
        }
        return out.put(in).array();
    }
}
