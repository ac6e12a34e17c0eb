// Serializers construct an object of the class library and then set its final field. Compiled code kept the value
// that the constructor had stored. Each way gets a class of its own, and is compiled before it first writes.
// options: --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.Optional;
import java.util.UUID;
import sun.misc.Unsafe;

public class RewrittenFinals {
    static final int TURNS = 300_000;

    interface Writer {
        void write(Object object) throws Throwable;
    }

    interface Probe {
        boolean seesOldValue(Writer writer) throws Throwable;
    }

    static Field field(Class<?> holder, String name) throws Exception {
        Field field = holder.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    static boolean string(Writer writer) throws Throwable {
        String text = new String();
        writer.write(text);
        return text.isEmpty();
    }

    static boolean entry(Writer writer) throws Throwable {
        SimpleEntry<String, String> entry = new SimpleEntry<>("old", null);
        writer.write(entry);
        return entry.getKey().equals("old");
    }

    static boolean optional(Writer writer) throws Throwable {
        Optional<String> optional = Optional.of("old");
        writer.write(optional);
        return optional.get().equals("old");
    }

    static boolean inALoop(Writer writer) throws Throwable {
        SimpleImmutableEntry<String, String> entry = new SimpleImmutableEntry<>("old", null);
        String seen = null;
        for (int turn = 0; turn < 2; turn++) {
            seen = entry.getKey();
            writer.write(entry);
        }
        return seen.equals("old");
    }

    static boolean number(Writer writer) throws Throwable {
        UUID id = new UUID(1, 2);
        writer.write(id);
        return id.getMostSignificantBits() == 1;
    }

    static int outsideTheCache = 1000;

    static boolean box(Writer writer) throws Throwable {
        Integer box = outsideTheCache;
        writer.write(box);
        return box == 1000;
    }

    static void check(String way, Probe probe, Writer writer) throws Throwable {
        // Three kinds, so that the call of the writer stays a call.
        Writer[] idlers = {object -> { }, object -> { }, object -> { }};
        for (int turn = 0; turn < TURNS; turn++) {
            probe.seesOldValue(idlers[turn % 3]);
        }
        int stale = 0;
        for (int turn = 0; turn < TURNS / 10; turn++) {
            stale += probe.seesOldValue(writer) ? 1 : 0;
        }
        System.out.println(way + ": " + stale + " stale");
    }

    public static void main(String[] args) throws Throwable {
        Unsafe unsafe = (Unsafe) field(Unsafe.class, "theUnsafe").get(null);
        Field value = field(String.class, "value");
        check("Unsafe", RewrittenFinals::string, o -> unsafe.putObject(o, unsafe.objectFieldOffset(value), new byte[5]));
        Field key = field(SimpleEntry.class, "key");
        check("reflection", RewrittenFinals::entry, o -> key.set(o, "new"));
        Field looped = field(SimpleImmutableEntry.class, "key");
        check("in a loop", RewrittenFinals::inALoop, o -> looped.set(o, "new"));
        Field bits = field(UUID.class, "mostSigBits");
        check("a number", RewrittenFinals::number, o -> bits.setLong(o, 7));
        MethodHandle setter = MethodHandles.lookup().unreflectSetter(field(Optional.class, "value"));
        check("a handle", RewrittenFinals::optional, o -> setter.invoke(o, "new"));
        Field boxed = field(Integer.class, "value");
        check("a box", RewrittenFinals::box, o -> boxed.setInt(o, 7));
    }
}
