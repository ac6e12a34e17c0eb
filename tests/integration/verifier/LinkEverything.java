import java.io.IOException;
import java.lang.module.ModuleReader;
import java.lang.module.ResolvedModule;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Loads and links every class of some jars, or with no arguments of the JDK, without initializing any. Prints
 * each that fails, and then the number of the others.
 */
public class LinkEverything {
    static int linked;

    public static void main(String[] jars) throws IOException {
        if (jars.length == 0) {
            linkModules();
        } else {
            linkJars(jars);
        }
        System.out.println("linked " + linked);
    }

    static void linkModules() throws IOException {
        for (ResolvedModule module : ModuleLayer.boot().configuration().modules()) {
            try (ModuleReader reader = module.reference().open()) {
                linkAll(reader.list(), ModuleLayer.boot().findLoader(module.name()));
            }
        }
    }

    static void linkJars(String[] jars) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String jar : jars) {
            urls.add(Path.of(jar).toUri().toURL());
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        for (String jar : jars) {
            try (ZipFile zip = new ZipFile(jar)) {
                linkAll(zip.stream().map(ZipEntry::getName), loader);
            }
        }
    }

    // A hyphen marks module-info, package-info and META-INF.
    static void linkAll(Stream<String> files, ClassLoader loader) {
        files.filter(file -> file.endsWith(".class") && !file.contains("-")).forEach(file -> {
            String name = file.substring(0, file.lastIndexOf('.')).replace('/', '.');
            try {
                // Reflection on members links the class.
                Class.forName(name, false, loader).getDeclaredConstructors();
                linked++;
            } catch (ClassNotFoundException | LinkageError | SecurityException e) {
                System.out.println(name + " " + e);
            }
        });
    }
}
