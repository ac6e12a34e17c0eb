// Calls of LambdaMetafactory with random types, many of them faulty: each must link, convert and fail as the
// library's own does. Given a number of sites, it prints every outcome.
// packages: libasm-java
// jars: asm.jar

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

public class RandomLambdaSites extends ClassLoader {
    static final String[] TYPES = {"Z", "B", "C", "S", "I", "J", "F", "D", "Ljava/lang/Boolean;", "Ljava/lang/Byte;",
        "Ljava/lang/Character;", "Ljava/lang/Short;", "Ljava/lang/Integer;", "Ljava/lang/Long;", "Ljava/lang/Float;",
        "Ljava/lang/Double;", "Ljava/lang/Object;", "Ljava/lang/Number;", "Ljava/lang/Comparable;",
        "Ljava/lang/String;", "[I"};
    static final Object[] VALUES = {true, (byte) -3, '\uff01', (short) -300, 1 << 25 | 1, -1L << 40, 1.5f, -2.25,
        "text", null};
    static final Handle METAFACTORY = new Handle(H_INVOKESTATIC, "java/lang/invoke/LambdaMetafactory", "metafactory",
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;"
            + "Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)"
            + "Ljava/lang/invoke/CallSite;", false);
    static final Random RANDOM = new Random(20);

    static String anyType() {
        return TYPES[RANDOM.nextInt(TYPES.length)];
    }

    /** Often one that the other converts to. */
    static String near(String type) {
        int index = Arrays.asList(TYPES).indexOf(type);
        return switch (RANDOM.nextInt(6)) {
            case 0 -> anyType();
            case 1 -> "Ljava/lang/Object;";
            case 2 -> index < 16 ? TYPES[index ^ 8] : type;
            case 3 -> TYPES[4 + RANDOM.nextInt(4)];
            default -> type;
        };
    }

    static String erased(String type) {
        return RANDOM.nextInt(12) == 0 ? anyType() : type.length() > 1 && RANDOM.nextBoolean() ? "Ljava/lang/Object;" : type;
    }

    static Object valueOf(String type) {
        int index = Arrays.asList(TYPES).indexOf(type);
        return index < 8 || index < 16 && RANDOM.nextInt(8) != 0 ? VALUES[index % 8] : VALUES[RANDOM.nextInt(VALUES.length)];
    }

    Class<?> define(ClassWriter writer) {
        byte[] bytes = writer.toByteArray();
        return defineClass(null, bytes, 0, bytes.length);
    }

    static void addMethod(ClassWriter writer, String name, String descriptor, java.util.function.Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, descriptor, null, null);
        body.accept(code);
        code.visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
        code.visitMaxs(8, 8);
    }

    /** The implementation notes its two arguments in fields, and returns a third. */
    String trySite() throws ReflectiveOperationException {
        String captured = anyType();
        String dynamic = anyType();
        String given = RANDOM.nextInt(10) == 0 ? "V" : anyType();
        String first = RANDOM.nextInt(12) == 0 ? near(captured) : captured;
        String second = near(dynamic);
        String dynamicResult = given.equals("V") || RANDOM.nextInt(10) == 0 ? "V" : near(given);
        String declared = "(" + erased(dynamic) + ")" + erased(dynamicResult);
        String target = "(" + first + second + ")" + given;

        ClassWriter function = new ClassWriter(0);
        function.visit(V11, ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, "Function", null, "java/lang/Object", null);
        function.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "apply", declared, null, null);
        define(function);

        ClassWriter writer = new ClassWriter(0);
        writer.visit(V11, ACC_PUBLIC, "Site", null, "java/lang/Object", null);
        writer.visitField(ACC_PUBLIC | ACC_STATIC, "first", first, null, null);
        writer.visitField(ACC_PUBLIC | ACC_STATIC, "second", second, null, null);
        writer.visitField(ACC_PUBLIC | ACC_STATIC, "captured", captured, null, null);
        if (!given.equals("V")) writer.visitField(ACC_PUBLIC | ACC_STATIC, "result", given, null, null);
        addMethod(writer, "target", target, code -> {
            code.visitVarInsn(Type.getType(first).getOpcode(ILOAD), 0);
            code.visitFieldInsn(PUTSTATIC, "Site", "first", first);
            code.visitVarInsn(Type.getType(second).getOpcode(ILOAD), Type.getType(first).getSize());
            code.visitFieldInsn(PUTSTATIC, "Site", "second", second);
            if (!given.equals("V")) code.visitFieldInsn(GETSTATIC, "Site", "result", given);
        });
        addMethod(writer, "call", declared, code -> {
            code.visitFieldInsn(GETSTATIC, "Site", "captured", captured);
            code.visitInvokeDynamicInsn("apply", "(" + captured + ")LFunction;", METAFACTORY, Type.getType(declared),
                new Handle(H_INVOKESTATIC, "Site", "target", target, false), Type.getType("(" + dynamic + ")" + dynamicResult));
            code.visitVarInsn(Type.getArgumentTypes(declared)[0].getOpcode(ILOAD), 0);
            code.visitMethodInsn(INVOKEINTERFACE, "Function", "apply", declared, true);
        });
        Class<?> site = define(writer);
        setIfItFits(site, "captured", valueOf(captured));
        if (!given.equals("V")) setIfItFits(site, "result", valueOf(given));
        Object argument = valueOf(dynamic);
        try {
            Method call = Arrays.stream(site.getMethods()).filter(method -> method.getName().equals("call")).findAny().get();
            Object result = call.invoke(null, argument);
            return "returned: " + describe(site.getField("first").get(null)) + describe(site.getField("second").get(null))
                + describe(result);
        } catch (InvocationTargetException e) {
            return e.getCause().getClass().getSimpleName() + ":";
        } catch (IllegalArgumentException e) {
            return "not called:";
        }
    }

    static void setIfItFits(Class<?> site, String name, Object value) throws ReflectiveOperationException {
        Class<?> type = site.getField(name).getType();
        if (type.isPrimitive() || type.isInstance(value)) site.getField(name).set(null, value);
    }

    static String describe(Object value) {
        // Releases print decimals differently.
        Object exact = value instanceof Float || value instanceof Double ? String.format("%a", value) : value;
        return value == null ? "null " : value.getClass().getSimpleName() + "=" + exact + " ";
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Map<String, Integer> kinds = new TreeMap<>();
        int hash = 0;
        for (int count = args.length > 0 ? Integer.parseInt(args[0]) : 1500; count > 0; count--) {
            String outcome = new RandomLambdaSites().trySite();
            if (args.length > 0) System.out.println(count + " " + outcome);
            kinds.merge(outcome.substring(0, outcome.indexOf(':')), 1, Integer::sum);
            hash = 31 * hash + outcome.hashCode();
        }
        System.out.println(kinds + " " + hash);
    }
}
