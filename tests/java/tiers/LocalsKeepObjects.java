// Code that runs once keeps what its locals refer to, read again or not: programs hold locks and loggers that way.
// Here that code also enters compiled code at a loop. The expected output is jkiln's: HotSpot lets go of them there.
// options: -Xmixed -Xbatch -Xmx64m
import java.lang.ref.WeakReference;

public class LocalsKeepObjects {
    static volatile Object sink;

    static void report(String when, WeakReference<?>... references) {
        System.gc();
        StringBuilder line = new StringBuilder(when + ":");
        for (WeakReference<?> reference : references) {
            line.append(reference.refersTo(null) ? " gone" : " kept");
        }
        System.out.println(line);
    }

    static void withoutALoop(Object argument, WeakReference<?> weakArgument) {
        Object local = new Object();
        WeakReference<?> weakLocal = new WeakReference<>(local);
        report("unread", weakArgument, weakLocal);
        local = null;
        report("overwritten", weakArgument, weakLocal);
    }

    static void withALoop() {
        Object before = new Object();
        WeakReference<?> weakBefore = new WeakReference<>(before);
        Object used = new Object();
        WeakReference<?> weakUsed = new WeakReference<>(used);
        for (int turn = 0; turn < 300_000; turn++) {
            sink = turn % 2 == 0 ? used : new byte[1000];
        }
        sink = null;
        report("after a hot loop", weakBefore, weakUsed);
        before = null;
        report("overwritten after it", weakBefore, weakUsed);
    }

    public static void main(String[] args) {
        Object argument = new Object();
        withoutALoop(argument, new WeakReference<>(argument));
        withALoop();
    }
}
