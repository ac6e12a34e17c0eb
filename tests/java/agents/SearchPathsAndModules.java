// An agent adds jars to the built-in loaders, and changes what a module reads, exports, opens and uses.
// with: Versions.java

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;

public class SearchPathsAndModules {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    static JarFile jarOf(String className) throws IOException {
        File file = new File(className + ".jar");
        try (JarOutputStream jar = new JarOutputStream(new FileOutputStream(file))) {
            jar.putNextEntry(new JarEntry(className + ".class"));
            jar.write(Versions.replace(Versions.bytesOf("Model"), "Model", className));
        }
        return new JarFile(file);
    }

    static String loaderOf(String className) {
        try {
            ClassLoader loader = Class.forName(className).getClassLoader();
            return loader == null ? "boot" : loader.getName();
        } catch (ClassNotFoundException e) {
            return "none";
        }
    }

    static void describe(Module base, Module own) throws Exception {
        System.out.println(base.canRead(own) + " " + base.isExported("jdk.internal.misc", own) + " "
            + String.class.getDeclaredField("value").trySetAccessible() + " " + base.canUse(Runnable.class));
    }

    public static void main(String[] args) throws Exception {
        System.out.println(loaderOf("Lower") + " " + loaderOf("Upper"));
        instrumentation.appendToBootstrapClassLoaderSearch(jarOf("Lower"));
        instrumentation.appendToSystemClassLoaderSearch(jarOf("Upper"));
        System.out.println(loaderOf("Lower") + " " + loaderOf("Upper"));

        Module base = Object.class.getModule();
        Module own = SearchPathsAndModules.class.getModule();
        describe(base, own);
        instrumentation.redefineModule(base, Set.of(own), Map.of("jdk.internal.misc", Set.of(own)),
            Map.of("java.lang", Set.of(own)), Set.of(Runnable.class), Map.of(Runnable.class, List.of(Thread.class)));
        describe(base, own);
        System.out.println(instrumentation.isModifiableModule(base));
    }
}

class Model {}
