import java.net.URL;
import java.net.URLClassLoader;

// Runs Subject in two loaders.
public class Twins {
    public static void main(String[] args) throws Exception {
        URL[] classes = {Twins.class.getProtectionDomain().getCodeSource().getLocation()};
        for (String name : new String[] {"first", "second"}) {
            Class<?> subject = new URLClassLoader(name, classes, null).loadClass("Subject");
            subject.getMethod("main", String[].class).invoke(null, (Object) args);
        }
    }
}
