import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import jdk.incubator.vector.*;

/**
 * One operation on one species. Vectors defines a copy of this class for each, so that both are constants to the
 * compiler.
 */
@SuppressWarnings({"rawtypes", "unchecked"})
final class Kernel implements Vectors.Operation {
    private static final VectorSpecies SPECIES = Vectors.chosen.species();
    private static final Vectors.Form FORM = Vectors.chosen.form();
    private static final Object DETAIL = Vectors.chosen.detail();
    private static final VectorSpecies BYTES = SPECIES.withLanes(byte.class);
    private static final MethodHandle LATER = laterMethod();

    /** Calls a method that not every release has, as (vector, other vector, third vector, mask). */
    private static MethodHandle laterMethod() {
        if (FORM != Vectors.Form.LATER) {
            return null;
        }
        MethodHandle method = (MethodHandle) DETAIL;
        MethodType all = MethodType.methodType(Vector.class, Vector.class, Vector.class, Vector.class, VectorMask.class);
        return MethodHandles.permuteArguments(method, all,
                method.type().parameterCount() == 2 ? new int[] {0, 3} : new int[] {0, 1, 2});
    }

    private static Vector load(byte[] bytes, int number) {
        return ByteVector.fromArray(BYTES, bytes, number * Vectors.MOST_BYTES).reinterpretShape(SPECIES, 0);
    }

    @Override
    public long run(Vectors.Operands operands, byte[] result) throws Throwable {
        Vector a = load(operands.lanes(), 0);
        VectorMask mask = VectorMask.fromArray(SPECIES, operands.flags(), 0);
        Vector value = apply(a, load(operands.lanes(), 1), load(operands.lanes(), 2), mask, operands);
        // Compiled code leaves here, with both in its state.
        long extra = operands.deoptimizes() ? mask.trueCount() : 0;
        value.reinterpretAsBytes().intoArray(result, 0);
        return extra + measure(a, mask, operands.index());
    }

    private static long measure(Vector a, VectorMask mask, int index) {
        if (FORM == Vectors.Form.REDUCE) {
            VectorOperators.Associative operator = (VectorOperators.Associative) DETAIL;
            return a.reduceLanesToLong(operator) * 31 + a.reduceLanesToLong(operator, mask);
        }
        if (FORM == Vectors.Form.MASK_QUERIES) {
            return mask.trueCount() + 100 * mask.firstTrue() + 10_000 * mask.lastTrue()
                    + (mask.anyTrue() ? 1 << 24 : 0) + (mask.allTrue() ? 1 << 25 : 0);
        }
        if (FORM == Vectors.Form.MASK_BITS) {
            return mask.toLong() + (mask.laneIsSet(index % SPECIES.length()) ? 3 : 0);
        }
        return 0;
    }

    private static Vector apply(Vector a, Vector b, Vector c, VectorMask mask, Vectors.Operands operands)
            throws Throwable {
        if (FORM == Vectors.Form.UNARY) {
            VectorOperators.Unary operator = (VectorOperators.Unary) DETAIL;
            return a.lanewise(operator).lanewise(operator, mask);
        }
        if (FORM == Vectors.Form.BINARY) {
            VectorOperators.Binary operator = (VectorOperators.Binary) DETAIL;
            Vector divisor = operator == VectorOperators.DIV ? b.blend(1, b.compare(VectorOperators.EQ, 0)) : b;
            return a.lanewise(operator, divisor).lanewise(operator, operands.index() + 1, mask);
        }
        if (FORM == Vectors.Form.TERNARY) {
            VectorOperators.Ternary operator = (VectorOperators.Ternary) DETAIL;
            return a.lanewise(operator, b, c).lanewise(operator, c, b, mask);
        }
        if (FORM == Vectors.Form.COMPARE) {
            VectorOperators.Comparison operator = (VectorOperators.Comparison) DETAIL;
            return a.blend(b, a.compare(operator, b)).blend(c, a.compare(operator, c, mask));
        }
        if (FORM == Vectors.Form.TEST) {
            return a.blend(b, a.test((VectorOperators.Test) DETAIL));
        }
        if (FORM == Vectors.Form.CONVERT) {
            return a.convert((VectorOperators.Conversion) DETAIL, 0);
        }
        return rearrange(a, b, c, mask, operands);
    }

    private static Vector rearrange(Vector a, Vector b, Vector c, VectorMask mask, Vectors.Operands operands)
            throws Throwable {
        if (FORM == Vectors.Form.MASK_LOGIC) {
            return a.blend(b, mask.not().or(a.lt(b)).and(a.lt(c).not()));
        }
        if (FORM == Vectors.Form.SHUFFLE) {
            return a.rearrange(operands.shuffle()).rearrange(operands.shuffle(), mask)
                    .rearrange(SPECIES.iotaShuffle(operands.index(), 3, true))
                    .add(SPECIES.iotaShuffle(operands.index() - 25, 2, false).toVector());
        }
        if (FORM == Vectors.Form.INDEX) {
            return a.addIndex(1).blend(b, SPECIES.indexInRange(operands.index(), 40));
        }
        if (FORM == Vectors.Form.ACCUMULATE) {
            Vector sum = a;
            for (int turn = 0; turn < 20 + operands.index(); turn++) {
                sum = turn % 3 == 0 ? sum.add(b) : sum.max(c);
            }
            return sum;
        }
        if (FORM == Vectors.Form.MEMORY) {
            return throughMemory(a, mask, operands);
        }
        return FORM == Vectors.Form.LATER ? (Vector) LATER.invokeExact(a, b, c, mask) : a;
    }

    /** Masked and indexed accesses, and single lanes, which only the typed classes have. */
    private static Vector throughMemory(Vector a, VectorMask mask, Vectors.Operands operands) {
        int[] map = operands.map();
        if (a instanceof IntVector ints) {
            ints.intoArray(operands.ints(), 1, mask);
            ints.withLane(1, ints.lane(0)).intoArray(operands.ints(), 9, map, 0);
            return IntVector.fromArray(SPECIES, operands.ints(), 2, map, 1)
                    .add(IntVector.fromArray(SPECIES, operands.ints(), 0, mask));
        }
        DoubleVector doubles = (DoubleVector) a;
        doubles.intoArray(operands.doubles(), 1, mask);
        doubles.withLane(1, doubles.lane(0)).intoArray(operands.doubles(), 9, map, 0);
        return DoubleVector.fromArray(SPECIES, operands.doubles(), 2, map, 1)
                .add(DoubleVector.fromArray(SPECIES, operands.doubles(), 0, mask));
    }
}
