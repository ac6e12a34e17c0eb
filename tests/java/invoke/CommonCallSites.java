// What a program can see of the classes behind lambdas, concatenations and the methods of records.

import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.function.Supplier;

public class CommonCallSites {
    interface Marker {}

    interface Loud {
        int NOISE = say("Loud is initialized");

        int get();

        default void other() {}
    }

    record Noisy(String name) {
        @Override public String toString() { say("toString " + name); return name.isEmpty() ? null : name; }
        @Override public int hashCode() { return say("hashCode " + name) + name.length(); }
        @Override public boolean equals(Object other) { return say("equals " + name) == 0; }
    }

    record Empty() {}

    record Primitives(boolean z, byte b, char c, short s, int i, long j, float f, double d) {}

    record References(Noisy first, Object second, Noisy third) {}

    static int say(String text) {
        System.out.println(text);
        return 0;
    }

    static String names(Member[] members) {
        return Arrays.stream(members).map(member -> Modifier.toString(member.getModifiers()) + " " + member.getName())
            .sorted().toList().toString();
    }

    static void describe(Object lambda) {
        Class<?> type = lambda.getClass();
        System.out.println(type.getName().replaceAll("(\\$\\d+)?/0x.*", "") + " " + type.isHidden() + " " + type.isSynthetic()
            + " " + Modifier.isFinal(type.getModifiers()) + " " + type.getNestHost().getName() + " "
            + (type.getProtectionDomain() == CommonCallSites.class.getProtectionDomain()));
        System.out.println("  " + Arrays.toString(type.getInterfaces()) + names(type.getDeclaredFields())
            + names(type.getDeclaredMethods()) + type.getDeclaredConstructors().length);
    }

    static Runnable capturesNothing() {
        return () -> {};
    }

    static void lambdas(long number, String text) throws Exception {
        describe(capturesNothing());
        System.out.println(capturesNothing() == capturesNothing());
        describe((Supplier<String>) () -> text + number);
        describe((Runnable & Marker) () -> {});
        Supplier<Object> serial = (Supplier<Object> & Serializable) () -> text + number;
        describe(serial);
        Method replace = serial.getClass().getDeclaredMethod("writeReplace");
        replace.setAccessible(true);
        SerializedLambda form = (SerializedLambda) replace.invoke(serial);
        System.out.println(form.toString().replaceAll("lambda\\$[\\w$]*", "lambda") + form.getCapturedArg(1));

        say("before the site");
        Loud loud = () -> 1;
        say("after the site " + loud.get());
    }

    static void show(String text) {
        StringBuilder escaped = new StringBuilder();
        text.chars().forEach(c -> escaped.append(c >= ' ' && c <= '~' ? String.valueOf((char) c) : String.format("<%x>", c)));
        System.out.println(escaped);
    }

    static void concatenations(String none, String empty, String wide, char letter, byte b, short s, long j, float f) {
        show(none + none);
        show("" + none);
        show(none + "\u0001" + b + "\u0002" + s + "\u0000");
        show(letter + "" + j + f + (double) f + (j < 0));
        show("\u00e9" + letter + "\u00ff");
        show("\u0100" + b);
        show(b + "\u0100");
        show(b + wide + "\ud83d\ude00" + letter);
        show((char) (letter + 0x100) + empty + Integer.MIN_VALUE * b + Long.MIN_VALUE * b);
        System.out.println((wide + empty == wide) + " " + ("" + wide == wide) + " " + (empty + empty + empty == empty));
        // Equal strings must have the same coder.
        System.out.println((b + "x" + letter).equals(new String(new char[] {'-', '1', 'x', 'a'})));
    }

    static void records() {
        Primitives all = new Primitives(true, (byte) -1, 'c', (short) -2, 3, 1L << 33, Float.NaN, -0.0);
        System.out.println(all + " " + all.hashCode() + " " + new Empty() + " " + new Empty().hashCode());
        System.out.println(all.equals(new Primitives(true, (byte) -1, 'c', (short) -2, 3, 1L << 33, Float.NaN, -0.0))
            + " " + all.equals(new Primitives(true, (byte) -1, 'c', (short) -2, 3, 1L << 33, Float.NaN, 0.0))
            + " " + all.equals(new Primitives(true, (byte) -1, 'c', (short) -2, 3, 1L << 34, Float.NaN, -0.0))
            + " " + all.equals(null) + " " + all.equals("other") + " " + new Empty().equals(new Empty()));
        References some = new References(new Noisy("one"), null, new Noisy(""));
        System.out.println(some);
        System.out.println(some.hashCode());
        System.out.println(some.equals(some) + " " + some.equals(new References(new Noisy("x"), null, new Noisy("y"))));
    }

    public static void main(String[] args) throws Exception {
        lambdas(5, "text");
        concatenations(null, "", "\u20ac", 'a', (byte) -1, Short.MIN_VALUE, -5, 0.1f);
        records();
    }
}
