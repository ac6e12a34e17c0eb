// Method resolution and selection in random hierarchies of classes and interfaces, over two packages. Each type
// may declare m()I with any access, and every kind of call is tried, as an instruction and as a method handle.
// Given a number of hierarchies, it prints every outcome.
// packages: libasm-java
// jars: asm.jar

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;

public class RandomHierarchies extends ClassLoader {
    static final String OBJECT = "java/lang/Object";
    static final int INTERFACES = 4;
    static final int TYPES = 8;
    static final int ABSENT = -1;
    static final int[] INTERFACE_METHODS = {ABSENT, ABSENT, ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC,
        ACC_PUBLIC | ACC_ABSTRACT, ACC_PUBLIC | ACC_ABSTRACT, ACC_PRIVATE, ACC_PUBLIC | ACC_STATIC};
    static final int[] IMPLEMENTING_METHODS = {ABSENT, ABSENT, ABSENT, ABSENT, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT};
    static final int[] UNINHERITED_METHODS = {ABSENT, ACC_PRIVATE, ACC_PUBLIC | ACC_STATIC};
    static final int[] CLASS_METHODS = {ABSENT, ABSENT, ACC_PUBLIC, ACC_PUBLIC, 0, 0, 0, ACC_PROTECTED,
        ACC_PUBLIC | ACC_ABSTRACT, ACC_PRIVATE, ACC_PUBLIC | ACC_STATIC};

    static final Map<String, Integer> counts = new TreeMap<>();
    static int checksum;
    static boolean verbose;

    final Map<String, byte[]> files = new HashMap<>();
    final List<String> names = new ArrayList<>();
    final List<List<Integer>> directSupertypes = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        verbose = args.length > 0;
        for (int seed = 0; seed < (verbose ? Integer.parseInt(args[0]) : 40); seed++) {
            new RandomHierarchies(new Random(seed), seed % 2 == 0).tryAllCalls(seed);
        }
        counts.forEach((outcome, count) -> System.out.println(outcome + ": " + count));
        System.out.println("checksum: " + checksum);
    }

    // A class's method is public if it may implement an interface's: JVMs differ on the other cases.
    RandomHierarchies(Random random, boolean inheritsFromInterfaces) {
        int[] interfaceMethods = inheritsFromInterfaces ? INTERFACE_METHODS : UNINHERITED_METHODS;
        int[] classMethods = inheritsFromInterfaces ? IMPLEMENTING_METHODS : CLASS_METHODS;
        for (int type = 0; type < TYPES; type++) {
            names.add((random.nextBoolean() ? "p/" : "q/") + (type < INTERFACES ? "I" : "C") + type);
            List<Integer> supertypes = new ArrayList<>();
            for (int other = 0; other < Math.min(type, INTERFACES); other++) {
                if (random.nextInt(3) == 0) {
                    supertypes.add(other);
                }
            }
            String[] interfaces = supertypes.stream().map(names::get).toArray(String[]::new);
            if (type > INTERFACES) {
                supertypes.add(type - 1);
            }
            directSupertypes.add(supertypes);
            int[] choices = type < INTERFACES ? interfaceMethods : classMethods;
            generate(type, interfaces, choices[random.nextInt(choices.length)]);
        }
    }

    void generate(int type, String[] interfaces, int methodAccess) {
        String parent = type > INTERFACES ? names.get(type - 1) : OBJECT;
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC | (type < INTERFACES ? ACC_INTERFACE | ACC_ABSTRACT : 0), names.get(type), null,
                parent, interfaces);
        if (methodAccess != ABSENT) {
            MethodVisitor method = writer.visitMethod(methodAccess, "m", "()I", null, null);
            if ((methodAccess & ACC_ABSTRACT) == 0) {
                method.visitIntInsn(BIPUSH, type);
                finish(method, IRETURN);
            }
        }
        if (type >= INTERFACES) {
            MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            constructor.visitVarInsn(ALOAD, 0);
            constructor.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
            finish(constructor, RETURN);
        }
        addCaller(writer, "call", type, type, type < INTERFACES ? INVOKEINTERFACE : INVOKEVIRTUAL);
        addCaller(writer, "handle", type, type, type < INTERFACES ? H_INVOKEINTERFACE : H_INVOKEVIRTUAL);
        for (int supertype : directSupertypes.get(type)) {
            addCaller(writer, "super" + supertype, type, supertype, INVOKESPECIAL);
            addCaller(writer, "superHandle" + supertype, type, supertype, H_INVOKESPECIAL);
        }
        if (verbose) {
            System.out.println(names.get(type) + " below " + directSupertypes.get(type) + ", m: " + methodAccess);
        }
        files.put(names.get(type).replace('/', '.'), writer.toByteArray());
    }

    /** `kind` is an opcode, or the much smaller kind of a method handle. */
    void addCaller(ClassWriter writer, String name, int caller, int target, int kind) {
        String descriptor = "(L" + names.get(caller) + ";)I";
        MethodVisitor method = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, descriptor, null, null);
        if (kind <= H_INVOKEINTERFACE) {
            method.visitLdcInsn(new Handle(kind, names.get(target), "m", "()I", target < INTERFACES));
            method.visitVarInsn(ALOAD, 0);
            method.visitMethodInsn(INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invoke", descriptor, false);
        } else {
            method.visitVarInsn(ALOAD, 0);
            method.visitMethodInsn(kind, names.get(target), "m", "()I", target < INTERFACES);
        }
        finish(method, IRETURN);
    }

    static void finish(MethodVisitor method, int returnOpcode) {
        method.visitInsn(returnOpcode);
        method.visitMaxs(0, 0);
    }

    void tryAllCalls(int seed) throws Exception {
        for (int receiverType = INTERFACES; receiverType < TYPES; receiverType++) {
            Object receiver = type(receiverType).getConstructor().newInstance();
            for (int caller = 0; caller < TYPES; caller++) {
                if (!type(caller).isInstance(receiver)) {
                    continue;
                }
                List<String> calls = new ArrayList<>(List.of("call", "handle"));
                for (int supertype : directSupertypes.get(caller)) {
                    calls.addAll(List.of("super" + supertype, "superHandle" + supertype));
                }
                for (String call : calls) {
                    String outcome = attempt(type(caller), call, receiver);
                    counts.merge(outcome, 1, Integer::sum);
                    checksum = 31 * checksum + outcome.hashCode();
                    if (verbose) {
                        System.out.println(seed + " " + names.get(caller) + "." + call + " on "
                                + names.get(receiverType) + ": " + outcome);
                    }
                }
            }
        }
    }

    static String attempt(Class<?> caller, String call, Object receiver) throws Exception {
        try {
            return "type " + caller.getDeclaredMethod(call, caller).invoke(null, receiver);
        } catch (InvocationTargetException e) {
            // For conflicting defaults HotSpot at times throws the subclass AbstractMethodError.
            boolean isAbstract = e.getCause() instanceof AbstractMethodError;
            return (isAbstract ? IncompatibleClassChangeError.class : e.getCause().getClass()).getSimpleName();
        }
    }

    Class<?> type(int index) throws ClassNotFoundException {
        return loadClass(names.get(index).replace('/', '.'));
    }

    @Override
    protected Class<?> findClass(String name) {
        byte[] file = files.get(name);
        return defineClass(name, file, 0, file.length);
    }
}
