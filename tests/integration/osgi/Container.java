import java.io.FileInputStream;
import java.util.Map;
import org.apache.felix.framework.FrameworkFactory;
import org.osgi.framework.Bundle;
import org.osgi.framework.launch.Framework;

/** Starts the bundle in the first jar, updates it from the second, and stops it. */
public class Container {
    public static void main(String[] jars) throws Exception {
        Framework felix = new FrameworkFactory().newFramework(Map.of("org.osgi.framework.storage", "cache"));
        felix.start();
        Bundle bundle = felix.getBundleContext().installBundle("greeter", new FileInputStream(jars[0]));
        bundle.start();
        Class<?> first = bundle.loadClass("greeter.Activator");
        bundle.update(new FileInputStream(jars[1]));
        System.out.println("a new class: " + (bundle.loadClass("greeter.Activator") != first));
        bundle.stop();
        felix.stop();
        felix.waitForStop(0);
    }
}
