import org.apache.logging.log4j.LogManager;

/** Log4j, which finds its caller on the stack. */
public class Logging {
    public static void main(String[] args) {
        System.setProperty("log4j2.level", "INFO");
        LogManager.getLogger().info("{} squared is {}", 12, 144);
    }
}
