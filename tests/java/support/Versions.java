import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassDefinition;
import java.nio.charset.StandardCharsets;

/** Other versions of a class, made from those that javac has compiled under names of the same length. */
final class Versions {
    private Versions() {}

    static byte[] bytesOf(String className) {
        try (InputStream file = ClassLoader.getSystemResourceAsStream(className.replace('.', '/') + ".class")) {
            return file.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static byte[] replace(byte[] file, String text, String replacement) {
        if (text.length() != replacement.length()) {
            throw new IllegalArgumentException(replacement);
        }
        String letters = new String(file, StandardCharsets.ISO_8859_1);
        return letters.replace(text, replacement).getBytes(StandardCharsets.ISO_8859_1);
    }

    /** Gives the target the file of the class named `model`. */
    static ClassDefinition like(String model, Class<?> target) {
        return new ClassDefinition(target, replace(bytesOf(model), model, target.getName()));
    }
}
