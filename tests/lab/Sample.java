// A class with most of what a class file can hold.
import java.lang.annotation.*;
import java.util.*;
import java.util.function.*;

@Sample.Note(text = "a\tb", kinds = {ElementType.TYPE, ElementType.FIELD}, type = String.class, inner = @Deprecated)
public abstract class Sample<T extends Comparable<? super T> & Cloneable, U> extends AbstractList<T> implements RandomAccess, Supplier<U[]> {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note { String text() default "x"; ElementType[] kinds() default {}; Class<?> type() default void.class; Deprecated inner(); int n() default 3; }
    sealed interface Shape permits Dot {}
    record Dot(int x, List<String> names) implements Shape {}
    static final long BIG = 1L << 40;
    static final float F = 1e10f;
    static final double D = 0.001;
    static final String S = "caf\u00e9\n\"q\"";
    @Deprecated protected volatile Map<String, ? extends List<T>>[] table;
    static { System.gc(); }
    <E extends Exception> int run(@Note(inner = @Deprecated) int n, final long wide, String... rest) throws E, java.io.IOException {
        int[][] grid = new int[n][2];
        byte[] bytes = new byte[300];
        for (int i = 0; i < n; i += 1000) {
            switch (i) { case 1: case 2: case 3: n++; break; default: }
            switch (n) { case -10: case 1000: n--; }
        }
        try { Runnable r = () -> new Object() {}.hashCode(); r.run(); } catch (RuntimeException e) { return -1; } finally { n = grid.length; }
        return ("x" + n + new String(n > 0 ? "a" : "b")).length();
    }
}
