// Chains of futures that are already complete.
// options: -Xmx512m

import java.util.concurrent.CompletableFuture;

public class FutureChains {
    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 2_000_000; i++) {
            sum += CompletableFuture.completedFuture(i).thenApply(value -> value + 1).thenCompose(CompletableFuture::completedFuture).join();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, FutureChains::work);
    }
}
