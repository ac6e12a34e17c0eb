// Advice in the JDK's own methods runs, though they are hot or intrinsics, and is gone once it is taken out.
// packages: libasm-java
// jars: asm.jar
// with: Rewriting.java

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Set;
import java.util.zip.Adler32;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

public class RetransformedLibrary {
    static final String PREFIX = "$wrapped$";
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    interface Change {
        MethodVisitor apply(ClassVisitor next, int access, String name, String descriptor);
    }

    /** The method is given as its name and descriptor. */
    static ClassFileTransformer changing(Set<String> methods, Change change) {
        return new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String className, Class<?> redefined, ProtectionDomain domain,
                    byte[] file) {
                if (!className.equals("java/util/zip/Adler32") && redefined == null) {
                    return null;
                }
                return Rewriting.rewrite(file, writer -> new ClassVisitor(Opcodes.ASM9, writer) {
                    @Override
                    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature,
                            String[] exceptions) {
                        return methods.contains(className + "." + name + descriptor)
                            ? change.apply(writer, access, name, descriptor)
                            : super.visitMethod(access, name, descriptor, signature, exceptions);
                    }
                });
            }
        };
    }

    static MethodVisitor negateResult(ClassVisitor next, int access, String name, String descriptor) {
        return new MethodVisitor(Opcodes.ASM9, next.visitMethod(access, name, descriptor, null, null)) {
            @Override
            public void visitInsn(int opcode) {
                if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.DRETURN) {
                    super.visitInsn(Type.getReturnType(descriptor).getOpcode(Opcodes.INEG));
                }
                super.visitInsn(opcode);
            }
        };
    }

    static MethodVisitor wrapNative(ClassVisitor next, int access, String name, String descriptor) {
        next.visitMethod(access, PREFIX + name, descriptor, null, null).visitEnd();
        MethodVisitor wrapper = negateResult(next, access & ~Opcodes.ACC_NATIVE, name, descriptor);
        wrapper.visitCode();
        wrapper.visitVarInsn(Opcodes.ILOAD, 0);
        wrapper.visitVarInsn(Opcodes.ILOAD, 1);
        wrapper.visitMethodInsn(Opcodes.INVOKESTATIC, "java/util/zip/Adler32", PREFIX + name, descriptor, false);
        wrapper.visitInsn(Opcodes.IRETURN);
        wrapper.visitMaxs(0, 0);
        wrapper.visitEnd();
        return null;
    }

    static void printHotResults() {
        long bits = 0;
        double sum = 0;
        for (int i = 0; i < 100_000; i++) {
            bits += Long.bitCount(i);
            sum += Math.hypot(3, 4) + Math.rint(2.25);
        }
        System.out.println(bits + " " + sum);
    }

    public static void main(String[] args) throws Exception {
        var wrapping = changing(Set.of("java/util/zip/Adler32.update(II)I"), RetransformedLibrary::wrapNative);
        instrumentation.addTransformer(wrapping);
        instrumentation.setNativeMethodPrefix(wrapping, PREFIX);
        Adler32 checksum = new Adler32();
        checksum.update(5);
        System.out.println((int) checksum.getValue());

        printHotResults();
        var negating = changing(Set.of("java/lang/Long.bitCount(J)I", "java/lang/Math.hypot(DD)D",
            "java/lang/Math.rint(D)D"), RetransformedLibrary::negateResult);
        instrumentation.addTransformer(negating, true);
        Class<?>[] classes = {Long.class, Math.class, Object.class, String.class, Thread.class, Class.class, List.class};
        instrumentation.retransformClasses(classes);
        printHotResults();
        instrumentation.removeTransformer(negating);
        instrumentation.retransformClasses(classes);
        printHotResults();
    }
}
