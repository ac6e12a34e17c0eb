import java.util.StringJoiner;
import org.mockito.Mockito;

/** Mockito's inline mocks: Byte Buddy attaches to the VM, and retransforms final classes that are already hot. */
public class InlineMocks {
    static final class Price {
        int cents() { return 100; }
    }

    static long total(Price price, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += price.cents();
        }
        return sum;
    }

    public static void main(String[] args) {
        System.out.println(total(new Price(), 5_000_000));
        Price mock = Mockito.mock(Price.class);
        Mockito.when(mock.cents()).thenReturn(7);
        System.out.println(total(mock, 3) + " " + total(new Price(), 3));
        Mockito.verify(mock, Mockito.times(3)).cents();

        StringJoiner joiner = Mockito.mock(StringJoiner.class);
        Mockito.when(joiner.length()).thenReturn(9);
        System.out.println(joiner.length() + " " + new StringJoiner(",").add("four").length());
    }
}
