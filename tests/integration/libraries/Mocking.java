import java.util.ArrayList;
import org.mockito.Mockito;

/** Mockito, which generates subclasses with Byte Buddy and makes them without a constructor. */
public class Mocking {
    public static void main(String[] args) {
        ArrayList<?> list = Mockito.mock(ArrayList.class);
        Mockito.when(list.size()).thenReturn(42);
        System.out.println(list.size());
        try {
            Mockito.verify(list).clear();
        } catch (AssertionError e) {
            System.out.println(e.getClass().getSimpleName());
        }
    }
}
