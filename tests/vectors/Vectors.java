import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import jdk.incubator.vector.*;

/**
 * Runs each operation of the Vector API on seeded operands, first in the interpreter and then compiled, and prints a
 * line for it: its name, whether the two agree, and whether the compiled code allocates. With an argument N it takes
 * only every Nth pair of an operation and a species, and with a second only those of that form.
 */
@SuppressWarnings({"rawtypes", "unchecked"})
public class Vectors {
    static final int MOST_BYTES = 64;
    private static final int TRIALS = 40;

    enum Form {
        UNARY, BINARY, TERNARY, COMPARE, TEST, CONVERT, REDUCE, LATER,
        MASK_QUERIES, MASK_BITS, MASK_LOGIC, SHUFFLE, INDEX, ACCUMULATE, MEMORY
    }

    record Choice(VectorSpecies species, Form form, String name, Object detail) {}

    record Operands(byte[] lanes, boolean[] flags, int index, VectorShuffle shuffle, int[] map, int[] ints,
            double[] doubles, boolean deoptimizes) {}

    interface Operation {
        long run(Operands operands, byte[] result) throws Throwable;
    }

    /** For the copy of Kernel that is being initialized. */
    static Choice chosen;

    private static List<Choice> choicesFor(VectorSpecies species) throws ReflectiveOperationException {
        List<Choice> choices = new ArrayList<>();
        for (Field field : VectorOperators.class.getFields()) {
            Object operator = field.get(null);
            for (Form form : formsOf(operator, species.elementType())) {
                choices.add(new Choice(species, form, field.getName(), operator));
            }
        }
        for (Form form : List.of(Form.MASK_QUERIES, Form.MASK_BITS, Form.MASK_LOGIC, Form.SHUFFLE, Form.INDEX, Form.ACCUMULATE)) {
            choices.add(new Choice(species, form, "", null));
        }
        if ((species.elementType() == int.class || species.elementType() == double.class) && species.length() > 1) {
            choices.add(new Choice(species, Form.MEMORY, "", null));
        }
        MethodType masked = MethodType.methodType(Vector.class, VectorMask.class);
        if (Runtime.version().feature() >= 21) {
            addLater(choices, species, "compress", masked);
            addLater(choices, species, "expand", masked);
        }
        if (Runtime.version().feature() >= 25) {
            addLater(choices, species, "selectFrom", MethodType.methodType(Vector.class, Vector.class, Vector.class));
        }
        return choices;
    }

    private static void addLater(List<Choice> choices, VectorSpecies species, String name, MethodType type)
            throws ReflectiveOperationException {
        choices.add(new Choice(species, Form.LATER, name, MethodHandles.lookup().findVirtual(Vector.class, name, type)));
    }

    private static List<Form> formsOf(Object field, Class<?> lane) {
        if (field instanceof VectorOperators.Conversion conversion) {
            return conversion.domainType() == lane ? List.of(Form.CONVERT) : List.of();
        }
        if (!(field instanceof VectorOperators.Operator operator) || !operator.compatibleWith(lane)) {
            return List.of();
        }
        if (operator instanceof VectorOperators.Associative) {
            return List.of(Form.BINARY, Form.REDUCE);
        }
        if (operator instanceof VectorOperators.Comparison) {
            return List.of(Form.COMPARE);
        }
        return List.of(operator instanceof VectorOperators.Test ? Form.TEST : Form.values()[operator.arity() - 1]);
    }

    /** Whole numbers, fractions and the edges of each type, with lanes that are equal here and there. */
    private static void putLane(ByteBuffer lanes, Class<?> type, Random random) {
        double[] edges = {0, -0.0, 1, -1, 3, 0.5, 4e9, 1e30, -1e30, Double.NaN, Double.NEGATIVE_INFINITY};
        long[] wholeEdges = {0, 1, -1, 3, Long.MIN_VALUE, Long.MAX_VALUE};
        boolean isEdge = random.nextInt(3) == 0;
        double fraction = isEdge ? edges[random.nextInt(edges.length)] : random.nextGaussian() * 300;
        long whole = isEdge ? wholeEdges[random.nextInt(wholeEdges.length)] : random.nextLong();
        boolean isSmall = whole >= -1 && whole <= 3;
        switch (type.getName()) {
            case "byte" -> lanes.put((byte) (isSmall ? whole : whole >> 56));
            case "short" -> lanes.putShort((short) (isSmall ? whole : whole >> 48));
            case "int" -> lanes.putInt((int) (isSmall ? whole : whole >> 32));
            case "long" -> lanes.putLong(whole);
            case "float" -> lanes.putFloat((float) fraction);
            default -> lanes.putDouble(fraction);
        }
    }

    private static Operands operands(VectorSpecies species, int seed, boolean deoptimizes) {
        Random random = new Random(seed);
        ByteBuffer lanes = ByteBuffer.allocate(3 * MOST_BYTES).order(ByteOrder.nativeOrder());
        while (lanes.hasRemaining()) {
            putLane(lanes, species.elementType(), random);
        }
        boolean[] flags = new boolean[MOST_BYTES];
        for (int lane = 0; lane < flags.length; lane++) {
            flags[lane] = random.nextInt(4) < seed % 5;
        }
        VectorShuffle shuffle = species.shuffleFromArray(random.ints(MOST_BYTES, 0, species.length()).toArray(), 0);
        return new Operands(lanes.array(), flags, random.nextInt(50), shuffle, random.ints(MOST_BYTES, 0, 20).toArray(),
                new int[MOST_BYTES], new double[MOST_BYTES], deoptimizes);
    }

    /** Any NaN counts as the same. */
    private static String describe(Operation operation, Operands operands, Class<?> lane) throws Throwable {
        byte[] result = new byte[MOST_BYTES];
        long number = operation.run(operands, result);
        ByteBuffer lanes = ByteBuffer.wrap(result).order(ByteOrder.nativeOrder());
        StringBuilder text = new StringBuilder().append(number);
        while (lanes.hasRemaining()) {
            text.append(' ').append(lane == float.class ? Float.floatToIntBits(lanes.getFloat())
                    : lane == double.class ? Double.doubleToLongBits(lanes.getDouble()) : lanes.getLong());
        }
        return text.toString();
    }

    private static String check(Choice choice, byte[] kernel) throws Throwable {
        chosen = choice;
        Operation compiled = instantiate(kernel);
        Operation interpreted = instantiate(kernel);
        VectorSpecies species = choice.species();
        Class<?> lane = choice.detail() instanceof VectorOperators.Conversion to ? to.rangeType() : species.elementType();
        try {
            describe(interpreted, operands(species, 0, false), lane);
        } catch (UnsupportedOperationException | IllegalArgumentException refusal) {
            // The library lists some operators for types that it then refuses, and JDK 17 cannot widen all.
            return "refused";
        }
        for (int call = 0; call < 8 * TRIALS; call++) {
            describe(compiled, operands(species, call % TRIALS, false), lane);
        }
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        Operands some = operands(species, 1, false);
        byte[] result = new byte[MOST_BYTES];
        long before = threads.getCurrentThreadAllocatedBytes();
        compiled.run(some, result);
        boolean allocates = threads.getCurrentThreadAllocatedBytes() != before;
        for (int seed = 0; seed <= TRIALS; seed++) {
            String expected = describe(interpreted, operands(species, seed, seed == TRIALS), lane);
            String actual = describe(compiled, operands(species, seed, seed == TRIALS), lane);
            if (!actual.equals(expected)) {
                return "differs for seed " + seed + ": " + actual + ", not " + expected;
            }
        }
        return allocates ? "allocates" : "agrees";
    }

    private static Operation instantiate(byte[] kernel) throws ReflectiveOperationException {
        Class<?> copy = MethodHandles.lookup().defineHiddenClass(kernel, true).lookupClass();
        return (Operation) copy.getDeclaredConstructor().newInstance();
    }

    public static void main(String[] args) throws Throwable {
        int step = Integer.parseInt(args[0]);
        byte[] kernel = Vectors.class.getResourceAsStream("Kernel.class").readAllBytes();
        int count = 0;
        for (Class<?> lane : Arrays.asList(byte.class, short.class, int.class, long.class, float.class, double.class)) {
            for (int bits = 64; bits <= 8 * MOST_BYTES; bits *= 2) {
                for (Choice choice : choicesFor(VectorSpecies.of(lane, VectorShape.forBitSize(bits)))) {
                    if (count++ % step == 0 && (args.length == 1 || choice.form() == Form.valueOf(args[1]))) {
                        System.out.println(choice.form() + " " + choice.name() + "\t" + lane + " " + bits + "\t" + check(choice, kernel));
                    }
                }
            }
        }
    }
}
