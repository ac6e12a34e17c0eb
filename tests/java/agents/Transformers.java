// Transformers see classes in the specified order, and retransformation starts from the specified bytes.
// with: Versions.java

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.function.UnaryOperator;

public class Transformers {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        System.out.println("premain " + options + " on " + Thread.currentThread().getName());
        instrumentation = given;
    }

    static ClassFileTransformer transformer(String label, String className, UnaryOperator<byte[]> change) {
        return new ClassFileTransformer() {
            @Override
            public byte[] transform(Module module, ClassLoader loader, String name, Class<?> redefined,
                    ProtectionDomain domain, byte[] file) {
                if (!className.equals(name)) {
                    return null;
                }
                System.out.printf("%s: %s named=%b boot=%b again=%b domain=%b%n", label, name, module.isNamed(),
                    loader == null, redefined != null, domain != null);
                return change.apply(file);
            }
        };
    }

    static void chain() throws Exception {
        var last = transformer("capable", "Word", file -> Versions.replace(file, "two", "six"));
        instrumentation.addTransformer(last, true);
        instrumentation.addTransformer(transformer("throwing", "Word", file -> {
            throw new IllegalStateException();
        }));
        instrumentation.addTransformer(transformer("incapable", "Word", file -> Versions.replace(file, "one", "two")));
        System.out.println(Word.text());
        instrumentation.retransformClasses(Word.class);
        System.out.println(Word.text());
        instrumentation.removeTransformer(last);
        instrumentation.retransformClasses(Word.class);
        System.out.println(Word.text());
        instrumentation.redefineClasses(Versions.like("Verb", Word.class));
        System.out.println(Word.text());
        instrumentation.addTransformer(last, true);
        instrumentation.retransformClasses(Word.class);
        System.out.println(Word.text());
    }

    static void badBytes() {
        instrumentation.addTransformer(transformer("cutting", "Cut", file -> Arrays.copyOf(file, 20)));
        try {
            new Cut();
        } catch (ClassFormatError e) {
            System.out.println("ClassFormatError");
        }
    }

    static void otherSources() throws Exception {
        instrumentation.addTransformer(transformer("library", "java/util/zip/CRC32C", file -> null));
        Class.forName("java.util.zip.CRC32C");
        instrumentation.addTransformer(transformer("lookup", "Verb", file -> null));
        MethodHandles.lookup().defineHiddenClass(Versions.bytesOf("Verb"), true);
        System.out.println("a hidden class is not offered");
        MethodHandles.lookup().defineClass(Versions.bytesOf("Verb"));
    }

    static void queries() {
        Runnable lambda = () -> {};
        for (Class<?> type : new Class<?>[] {Word.class, Object.class, int.class, int[].class, lambda.getClass()}) {
            System.out.print(instrumentation.isModifiableClass(type) + " ");
        }
        var loaded = Arrays.asList(instrumentation.getAllLoadedClasses());
        System.out.println(loaded.containsAll(Arrays.asList(Word.class, String[].class, int[].class, lambda.getClass()))
            + " " + loaded.contains(int.class));
        var initiated = Arrays.asList(instrumentation.getInitiatedClasses(Word.class.getClassLoader()));
        System.out.println(initiated.contains(Word.class) + " " + initiated.contains(Object.class) + " "
            + Arrays.asList(instrumentation.getInitiatedClasses(null)).contains(Word.class));
        System.out.println(instrumentation.getObjectSize(new long[110]) - instrumentation.getObjectSize(new long[10]));
    }

    public static void main(String[] args) throws Exception {
        chain();
        badBytes();
        otherSources();
        queries();
    }
}

class Word {
    static String text() { return "word one"; }
}

class Verb {
    static String text() { return "verb one"; }
}

class Cut {}
