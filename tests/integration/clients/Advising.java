import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.agent.builder.ResettableClassFileTransformer;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.matcher.ElementMatchers;

/** As a tracing agent does: Byte Buddy adds advice to a hot method, and takes it out again. */
public class Advising {
    static int square(int n) { return n * n; }

    static long sum() {
        long sum = 0;
        for (int i = 0; i < 3_000_000; i++) {
            sum += square(2);
        }
        return sum;
    }

    static final class AddOne {
        @Advice.OnMethodExit
        static void exit(@Advice.Return(readOnly = false) int result) { result++; }
    }

    public static void main(String[] args) {
        System.out.println(sum());
        AgentBuilder.RedefinitionStrategy strategy = AgentBuilder.RedefinitionStrategy.RETRANSFORMATION;
        ResettableClassFileTransformer advice = new AgentBuilder.Default().disableClassFormatChanges().with(strategy)
            .type(ElementMatchers.named("Advising"))
            .transform((builder, type, loader, module, domain) ->
                builder.visit(Advice.to(AddOne.class).on(ElementMatchers.named("square"))))
            .installOn(ByteBuddyAgent.install());
        System.out.println(sum());
        advice.reset(ByteBuddyAgent.getInstrumentation(), strategy);
        System.out.println(sum());
    }
}
