import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class CalculatorTest {
    @Test
    public void adds() {
        assertEquals(6, Calculator.sum("1", "2", "3"));
    }

    @Test
    public void runsOnJkiln() {
        assertTrue(System.getProperty("java.vm.name").contains("jkiln"));
    }
}
