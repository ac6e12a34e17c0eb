import java.util.function.UnaryOperator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;

/** Rewrites a class file with ASM, even one of a release that ASM does not know. */
final class Rewriting {
    private static final int MAJOR_VERSION_OFFSET = 7;
    private static final byte JAVA_17 = 61;

    private Rewriting() {}

    static byte[] rewrite(byte[] file, UnaryOperator<ClassVisitor> change) {
        byte[] older = file.clone();
        older[MAJOR_VERSION_OFFSET] = JAVA_17;
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(older).accept(change.apply(writer), 0);
        byte[] result = writer.toByteArray();
        result[MAJOR_VERSION_OFFSET] = file[MAJOR_VERSION_OFFSET];
        return result;
    }
}
