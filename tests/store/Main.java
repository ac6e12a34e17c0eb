import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs the probes: its own, or those in each folder that is named, under a loader of their own. */
public class Main {
    public static void main(String[] folders) throws Exception {
        if (folders.length == 0) {
            new Probes().run();
        }
        for (String folder : folders) {
            URL[] path = {Path.of(folder).toUri().toURL(), Main.class.getResource("/")};
            ClassLoader loader = new URLClassLoader(path, null);
            ((Runnable) loader.loadClass("Probes").getConstructor().newInstance()).run();
        }
        System.err.println("LLVM loaded: " + Files.readString(Path.of("/proc/self/maps")).contains("libjkiln-llvm"));
    }
}
