// While a random program runs, it moves the instructions of its methods, and sets and clears breakpoints in them.
// packages: libasm-java
// jars: asm.jar
// with: Rewriting.java

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.ReentrantLock;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

public class Meddler implements ClassFileTransformer {
    private static final int LONGEST_PAUSE_MILLIS = 20;

    private final Random random = new Random(1);
    private final Instrumentation instrumentation;
    private final ReentrantLock turn = new ReentrantLock();
    private final Thread program = Thread.currentThread();
    private volatile ClassLoader loader;  // That of the program which is running.
    private volatile int redefinitionCount;

    static native boolean changeBreakpoint(Class<?> type, int methodChoice, int placeChoice, boolean sets);

    static native void inspect(Thread thread);

    static native long stopCount();

    Meddler(Instrumentation instrumentation) { this.instrumentation = instrumentation; }

    public static void premain(String options, Instrumentation instrumentation) {
        Meddler meddler = new Meddler(instrumentation);
        instrumentation.addTransformer(meddler, true);
        Thread thread = new Thread(meddler::meddle, "meddler");
        thread.setDaemon(true);
        thread.start();
        Runtime.getRuntime().addShutdownHook(new Thread(meddler::finish));
    }

    /** JVMTI does not work once the VM has ended. */
    private void finish() {
        turn.lock();
        System.err.println("meddled: " + redefinitionCount + " " + stopCount());
    }

    @Override
    public byte[] transform(ClassLoader from, String name, Class<?> redefined, ProtectionDomain domain, byte[] file) {
        if (redefined != null) {
            redefinitionCount++;
            return Rewriting.rewrite(file, Padder::new);
        }
        if (name != null && name.startsWith("Random")) {
            loader = from;
        }
        return null;
    }

    private final class Padder extends ClassVisitor {
        Padder(ClassVisitor next) { super(Opcodes.ASM9, next); }

        @Override
        public MethodVisitor visitMethod(int flags, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(flags, name, descriptor, signature, thrown);
            return random.nextBoolean() ? next : new MethodVisitor(Opcodes.ASM9, next) {
                @Override
                public void visitVarInsn(int opcode, int slot) {
                    if (random.nextInt(8) == 0) {
                        super.visitInsn(Opcodes.NOP);
                    }
                    super.visitVarInsn(opcode, slot);
                }
            };
        }
    }

    /** Half of the time it is the generated class, which has the code that is compiled. */
    private Class<?> chooseClass() {
        List<Class<?>> choices = new ArrayList<>();
        String prefix = random.nextBoolean() ? "Random" : "Scaffold";
        for (Class<?> each : instrumentation.getInitiatedClasses(loader)) {
            if (each.getName().startsWith(prefix) && instrumentation.isModifiableClass(each)) {
                choices.add(each);
            }
        }
        return choices.isEmpty() ? null : choices.get(random.nextInt(choices.size()));
    }

    private void meddleWith(Class<?> type) throws Exception {
        int method = random.nextInt(1 << 16);
        int place = random.nextInt(1 << 16);
        switch (random.nextInt(4)) {
            case 0 -> instrumentation.retransformClasses(type);
            case 1 -> inspect(program);
            default -> {
                if (changeBreakpoint(type, method, place, true)) {
                    Thread.sleep(1);
                    changeBreakpoint(type, method, place, false);
                }
            }
        }
    }

    private void meddle() {
        try {
            while (true) {
                Thread.sleep(random.nextInt(1 + random.nextInt(LONGEST_PAUSE_MILLIS)));
                turn.lock();
                Class<?> type = loader == null ? null : chooseClass();
                if (type != null) {
                    meddleWith(type);
                }
                turn.unlock();
            }
        } catch (Throwable e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }
}
