// Critical sections of a continuation, and the sizes that an agent is told, in compiled code.
// jdk: 21
// options: -Xbatch --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// javac: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED

import java.lang.instrument.Instrumentation;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

public class PinnedAndSized {
    static final ContinuationScope SCOPE = new ContinuationScope("test");
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    static boolean tryToYield() {
        try {
            return Continuation.yield(SCOPE);
        } catch (IllegalStateException pinned) {
            return false;
        }
    }

    static int section(boolean pins) {
        if (pins) {
            Continuation.pin();
        }
        int seen = tryToYield() ? 0 : 1;
        try {
            Continuation.unpin();
        } catch (IllegalStateException e) {
            seen += 1_000_000;
        }
        return seen + (tryToYield() ? 0 : 1000);
    }

    static long growth(int length) {
        return instrumentation.getObjectSize(new long[length]) - instrumentation.getObjectSize(new long[0]);
    }

    public static void main(String[] args) {
        long[] sums = new long[2];
        Continuation continuation = new Continuation(SCOPE, () -> {
            for (int turn = 1; turn <= 30_000; turn++) {
                sums[0] += section(turn % 10_000 != 0);
                sums[1] += growth(turn % 10);
            }
        });
        while (!continuation.isDone()) {
            continuation.run();
        }
        System.out.println(sums[0] + " " + sums[1]);
    }
}
