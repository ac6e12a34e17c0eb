// The checks of System.arraycopy and java.lang.reflect.Array, in their order and with their messages.
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.concurrent.Callable;

public class ArrayNatives {
    static void show(String label, Callable<Object> action) {
        try {
            System.out.println(label + ": " + Arrays.deepToString(new Object[] {action.call()}));
        } catch (Throwable e) {
            System.out.println(label + ": " + e.getClass().getName()
                    + (e instanceof NullPointerException ? "" : " " + e.getMessage()));
        }
    }

    static void copy(Object source, int from, Object target, int to, int length) {
        show("copy", () -> {
            System.arraycopy(source, from, target, to, length);
            return target;
        });
    }

    static void set(Object array, int index, Object value) {
        show("set", () -> {
            Array.set(array, index, value);
            return array;
        });
    }

    static void copies() {
        copy(null, 0, new int[1], 0, 0);
        copy("text", 0, new int[1], 0, 0);
        copy(new int[1], 0, "text", 0, 0);
        copy(new Object[1], 0, "text", 0, 0);
        copy(new int[1], 0, new long[1], 0, 0);
        copy(new int[1], 0, new Object[1], 0, 0);
        copy(new Object[1], 0, new int[1], 0, 0);
        for (Object array : new Object[] {new byte[3], new String[3]}) {
            copy(array, -1, array, -2, -3);
            copy(array, 0, array, -2, -3);
            copy(array, 0, array, 0, -3);
            copy(array, Integer.MAX_VALUE, array, 0, Integer.MAX_VALUE);
            copy(array, 0, array, 2, 2);
            copy(array, 3, array, 3, 0);
            copy(array, 4, array, 0, 0);
        }
        String[] partial = new String[3];
        copy(new Object[] {"a", 1, "c"}, 0, partial, 0, 3);
        System.out.println(Arrays.toString(partial));
        copy(new Integer[] {null, 1}, 0, new String[2], 0, 2);
        copy(new int[][] {{1}}, 0, new long[1][], 0, 1);
        for (int shift = -5; shift <= 5; shift += 2) {
            Object[] letters = "abcdefghijklmnopqrstu".split("");
            copy(letters, 5, letters, 5 + shift, 11);
        }
    }

    static void reflection() {
        show("length", () -> Array.getLength("text"));
        show("length", () -> Array.getLength(null));
        show("get", () -> Array.get(new char[] {'x'}, 0));
        show("get", () -> Array.get(new char[1], 1));
        show("getLong", () -> Array.getLong(new char[] {0xffff}, 0));
        show("getDouble", () -> Array.getDouble(new byte[] {-1}, 0));
        show("getInt", () -> Array.getInt(new long[1], 0));
        show("getInt", () -> Array.getInt(new long[1], 1));
        show("getInt", () -> Array.getInt(new Integer[] {1}, 0));
        set(new long[1], 0, 'a');
        set(new int[1], 0, 1L);
        set(new int[1], 1, 1L);
        set(new int[1], 0, "text");
        set(new int[1], 1, "text");
        set(new int[1], 0, null);
        set(new int[1], 1, null);
        set(new String[1], 0, 1);
        set(new String[1], -1, 1);
        show("setInt", () -> {
            Array.setInt(new Object[1], 0, 1);
            return null;
        });
        show("new", () -> Array.newInstance(void.class, 1));
        show("new", () -> Array.newInstance(void.class, -1));
        show("new", () -> Array.newInstance(int.class, 0, -2));
        show("new", () -> Array.newInstance(int[].class, 2, 1));
        show("new", () -> Array.newInstance(int.class, new int[0]));
        show("new", () -> Array.newInstance(int[].class, new int[255]));
        show("new", () -> Array.newInstance(byte.class, Integer.MAX_VALUE));
    }

    public static void main(String[] args) {
        copies();
        reflection();
    }
}
