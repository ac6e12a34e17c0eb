// jkiln's own limits on classes: just below each a class loads, and past it an error names the limit.
// The expected output is jkiln's, since HotSpot has other limits.
// On AArch64 the code cache takes addresses that metadata could have.
// options: -XX:ReservedCodeCacheSize=64m
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

public class ClassLimits {
    static final int MIB = 1 << 20;

    static final class Loader extends ClassLoader {
        Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }
    }

    /** With no members, and an unknown attribute of the given length. */
    static byte[] classFile(boolean isInterface, String name, String supertype, int padding) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(file);
        out.writeInt(0xcafebabe);
        shorts(out, 0, 61, 7);
        int index = 1;
        for (String text : new String[] {name, supertype, "java/lang/Object"}) {
            out.writeByte(1);
            out.writeUTF(text);
            out.writeByte(7);
            out.writeShort(index);
            index += 2;
        }
        if (isInterface) {
            shorts(out, 0x601, 2, 6, 1, 4);
        } else {
            shorts(out, 0x21, 2, 4, 0);
        }
        shorts(out, 0, 0, 1, 5);
        out.writeInt(padding);
        return java.util.Arrays.copyOf(file.toByteArray(), file.size() + padding);
    }

    static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }

    static void deepHierarchy(boolean ofInterfaces, Class<?> root) throws IOException {
        Loader loader = new Loader();
        Class<?> deepest = root;
        try {
            for (int depth = 1; ; depth++) {
                String name = "T" + depth;
                deepest = loader.define(name, classFile(ofInterfaces, name, deepest.getName().replace('.', '/'), 0));
            }
        } catch (LinkageError e) {
            System.out.println(deepest + " " + root.isAssignableFrom(deepest) + ", " + e);
        }
    }

    /** No option limits it here, so it ends where the addresses do. */
    static void fillMetadata(byte[] big) {
        List<Class<?>> kept = new ArrayList<>();
        try {
            while (true) {
                kept.add(new Loader().define("Big", big));
            }
        } catch (OutOfMemoryError e) {
            System.out.println(e + (kept.size() * 63 > 1280 ? ", beyond" : ", within") + " 1280 MiB");
        }
    }

    public static void main(String[] args) throws IOException {
        deepHierarchy(false, Object.class);
        deepHierarchy(true, Cloneable.class);
        try {
            new Loader().define("Big", classFile(false, "Big", "java/lang/Object", 128 * MIB));
        } catch (ClassFormatError e) {
            System.out.println(e);
        }
        byte[] big = classFile(false, "Big", "java/lang/Object", 63 * MIB);
        fillMetadata(big);
        System.out.println("after unloading: " + new Loader().define("Big", big));
    }
}
