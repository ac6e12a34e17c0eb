import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;

/**
 * An agent that gives a class the bytes of a file: `load:FILE` as it is loaded, `redefine:FILE` afterwards,
 * and `asked:FILE` when the program calls `redefine`.
 */
public class Patcher {
    private static Instrumentation instrumentation;
    private static byte[] bytes;

    public static void redefine(Class<?> target) throws Exception {
        instrumentation.redefineClasses(new ClassDefinition(target, bytes));
    }

    public static void premain(String options, Instrumentation given) throws Exception {
        String[] words = options.split(":");
        Path file = Path.of(words[1]);
        String target = file.getFileName().toString().replace(".class", "");
        instrumentation = given;
        bytes = Files.readAllBytes(file);
        if (words[0].equals("redefine")) {
            redefine(Class.forName(target));
        } else if (words[0].equals("load")) {
            instrumentation.addTransformer(new ClassFileTransformer() {
                @Override
                public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                    return target.equals(name) ? bytes : null;
                }
            });
        }
    }
}
