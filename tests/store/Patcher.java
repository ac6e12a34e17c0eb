import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;

/** An agent that gives a class the bytes of a file: `load:FILE` as it is loaded, `redefine:FILE` afterwards. */
public class Patcher {
    public static void premain(String options, Instrumentation instrumentation) throws Exception {
        String[] words = options.split(":");
        Path file = Path.of(words[1]);
        String target = file.getFileName().toString().replace(".class", "");
        byte[] bytes = Files.readAllBytes(file);
        if (words[0].equals("redefine")) {
            instrumentation.redefineClasses(new ClassDefinition(Class.forName(target), bytes));
            return;
        }
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] given) {
                return target.equals(name) ? bytes : null;
            }
        });
    }
}
