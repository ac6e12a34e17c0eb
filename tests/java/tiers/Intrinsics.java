// Compiled intrinsics agree with the library's own methods, also on the arguments that they leave to a slow path.
// options: -Xbatch
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

public class Intrinsics {
    static final int WARM_UP = 30_000;
    static final double[] DOUBLES = {1.5, 2.5, -0.0, 0.0, -0.5, Double.NaN, 1e300, Double.NEGATIVE_INFINITY};
    static final long[] LONGS = {1, 7, 0, -1, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE};
    static final int[] INDICES = {0, 1, 2, 4, 5, -1, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final Class<?>[] CLASSES = {Object.class, CharSequence.class, String.class, int.class, void.class,
        Object[].class, int[].class, null};
    static final Object[] OBJECTS = {"a", "b", 1, new int[2], new String[] {"c"}, new Object[] {1}, new long[1], null};
    static final VarHandle LONG_ELEMENT = MethodHandles.arrayElementVarHandle(long[].class);
    static final VarHandle STRING_ELEMENT = MethodHandles.arrayElementVarHandle(String[].class);
    static final ByteBuffer[] BUFFERS = {ByteBuffer.allocate(12), ByteBuffer.allocateDirect(12)};

    interface Case {
        Object run(int i, int j) throws Exception;
    }

    static class Sheep {
        int legs = 4;
        String name = "Dolly";

        Sheep copy() throws CloneNotSupportedException {
            return (Sheep) clone();
        }
    }

    static final class Clone extends Sheep implements Cloneable {}

    static List<String> outcomes(Case body) {
        List<String> all = new ArrayList<>();
        for (int n = 0; n < 64; n++) {
            try {
                all.add(Arrays.deepToString(new Object[] {body.run(n / 8, n % 8)}));
            } catch (Exception e) {
                all.add(e.getClass().getName());
            }
        }
        return all;
    }

    // The first round compiles for ordinary arguments alone, and the second after the others have been seen.
    static void check(String name, Case body) throws Exception {
        List<String> first = null;
        for (int round = 0; round < 2; round++) {
            for (int n = 0; n < WARM_UP; n++) {
                body.run(n & 1, n >> 1 & 1);
            }
            List<String> all = outcomes(body);
            first = first == null ? all : first;
            if (!all.equals(first)) {
                throw new AssertionError(name + ": " + first + " became " + all);
            }
        }
        System.out.println(name + " " + first.hashCode());
    }

    public static void main(String[] args) throws Exception {
        check("doubles", (i, j) -> {
            double a = DOUBLES[i], b = DOUBLES[j];
            return new double[] {Math.min(a, b), Math.max(a, b), Math.abs(a), Math.sqrt(a), Math.floor(a), Math.ceil(a),
                Math.rint(a), Math.fma(a, b, a), Math.min((float) a, (float) b), StrictMath.sin(a), StrictMath.atan2(a, b),
                Double.doubleToLongBits(a * b), Float.floatToIntBits((float) (a - b)), Math.copySign(a, -1)};
        });
        check("bits", (i, j) -> {
            long a = LONGS[i], b = LONGS[j];
            return new long[] {Math.abs(a), Math.abs((int) a), Math.min(a, b), Math.multiplyHigh(a, b), Long.bitCount(a),
                Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a), Integer.numberOfLeadingZeros((int) a),
                Integer.numberOfTrailingZeros((int) a), Long.reverseBytes(a), Integer.reverseBytes((int) a)};
        });
        check("exact ints", (i, j) -> Math.addExact((int) LONGS[i], (int) LONGS[j]) ^ Math.negateExact((int) LONGS[j]));
        check("exact longs", (i, j) -> Math.multiplyExact(LONGS[i], LONGS[j]) ^ Math.decrementExact(LONGS[j]));
        check("checkIndex", (i, j) -> Objects.checkIndex(INDICES[i], INDICES[j] + 2));
        check("charAt", (i, j) -> (j % 2 == 0 ? "abc" : "\u03b1\u03b2\u03b3").charAt(INDICES[i]));
        check("copy ranges", (i, j) -> {
            int[] numbers = {1, 2, 3, 4};
            System.arraycopy(numbers, INDICES[i], numbers, 1, INDICES[j]);
            return numbers;
        });
        check("copy types", (i, j) -> {
            Object[] target = j % 2 == 0 ? new String[1] : new Object[1];
            System.arraycopy(i < 2 ? OBJECTS[4] : OBJECTS[i], 0, target, 0, 1);
            return target;
        });
        check("copyOf", (i, j) -> {
            Object[] copy = Arrays.copyOf((Object[]) OBJECTS[(i + 4) % 8], INDICES[j] % 100);
            return new Object[] {copy, copy.getClass()};
        });
        check("newInstance", (i, j) -> Array.newInstance(CLASSES[i], INDICES[j] % 100));
        check("getLength", (i, j) -> Array.getLength(OBJECTS[(i + 3) % 8]));
        check("cast", (i, j) -> CLASSES[i].cast(OBJECTS[j]));
        check("classes", (i, j) -> new boolean[] {CLASSES[i].isInstance(OBJECTS[j]), CLASSES[i].isArray(),
            CLASSES[i].isPrimitive(), CLASSES[i].isInterface(), CLASSES[i].isAssignableFrom(CLASSES[j])});
        check("clone", (i, j) -> {
            Sheep copy = (i < 4 ? new Clone() : new Sheep()).copy();
            return new Object[] {copy.name + copy.legs, copy.getClass(), INDICES.clone()};
        });
        check("identity", (i, j) -> {
            Object fresh = new Object();
            return new boolean[] {fresh.hashCode() == System.identityHashCode(fresh), System.identityHashCode(OBJECTS[i]) == 0,
                new WeakReference<>(OBJECTS[i]).refersTo(OBJECTS[j]), Integer.valueOf(INDICES[i]) == Integer.valueOf(INDICES[j])};
        });
        check("atomics", (i, j) -> {
            long[] numbers = {1, 7};
            String[] words = {"a", "b"};
            return new Object[] {LONG_ELEMENT.compareAndSet(numbers, i % 3, LONGS[j], 9L), (long) LONG_ELEMENT.getAndAdd(numbers, 0, 2L),
                STRING_ELEMENT.compareAndExchange(words, 0, OBJECTS[j], "c"), STRING_ELEMENT.getAndSet(words, 1, "d"), numbers, words};
        });
        check("buffers", (i, j) -> {
            ByteBuffer buffer = BUFFERS[j % 2].order(j < 4 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
            buffer.putLong(INDICES[i], LONGS[j]);
            return new long[] {buffer.get(INDICES[i]), buffer.getChar(INDICES[i] + 1), buffer.getInt(INDICES[i] + 3)};
        });
    }
}
