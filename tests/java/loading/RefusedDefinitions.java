// A class that is refused gives its memory back, whatever the reason, and a leak of classes that are not ends at
// the limit of the options. The expected output is jkiln's, since HotSpot frees some only at a collection.
// options: -XX:MaxMetaspaceSize=24m -Xmx128m
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

public class RefusedDefinitions {
    public static class Base { }

    public static class Plugin extends Base {
        public void notifz() { }
    }

    static class Loader extends ClassLoader {
        Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }
    }

    static byte[] replacing(byte[] bytes, String old, String replacement) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(old, replacement).getBytes(StandardCharsets.ISO_8859_1);
    }

    static long metadataBytes() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace"))
                .findAny().orElseThrow().getUsage().getUsed();
    }

    static String attempt(Loader loader, String name, byte[] bytes) {
        try {
            return loader.define(name, bytes).getName();
        } catch (LinkageError e) {
            return e.getClass().getSimpleName();
        }
    }

    static void refuse(Loader loader, String name, byte[] bytes) {
        String outcome = attempt(loader, name, bytes);
        long before = metadataBytes();
        for (int turn = 0; turn < 5000; turn++) attempt(loader, name, bytes);
        System.out.println(outcome + (metadataBytes() - before < 1 << 20 ? ": flat" : ": leaks"));
    }

    public static void main(String[] args) throws Exception {
        byte[] plugin = RefusedDefinitions.class.getResourceAsStream("RefusedDefinitions$Plugin.class").readAllBytes();
        Loader loader = new Loader();
        refuse(loader, null, Arrays.copyOf(plugin, plugin.length - 1));
        refuse(loader, "Other", plugin);
        refuse(loader, null, replacing(plugin, "notifz", "notify"));
        refuse(loader, null, replacing(plugin, "$Base", "$Gone"));
        loader.define(null, plugin);
        refuse(loader, null, plugin);

        List<Class<?>> leak = new ArrayList<>();
        try {
            while (leak.size() < 100_000) leak.add(new Loader().define(null, plugin));
        } catch (OutOfMemoryError e) {
            leak.clear();
            System.out.println(e.getMessage());
        }
        System.out.println(attempt(new Loader(), null, plugin));
    }
}
