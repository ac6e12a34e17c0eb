// Calls a C function that does next to nothing.
// jdk: 25
// options: --enable-native-access=ALL-UNNAMED

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

public class Downcalls {
    static final Linker LINKER = Linker.nativeLinker();
    static final MethodHandle LABS = LINKER.downcallHandle(
            LINKER.defaultLookup().findOrThrow("labs"), FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));

    static long magnitude(long value) {
        try {
            return (long) LABS.invokeExact(value);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, () -> {
            long total = 0;
            for (int index = 0; index < 5_000_000; index++) {
                total += magnitude(-index);
            }
            return total;
        });
    }
}
