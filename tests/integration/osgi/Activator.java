package greeter;

import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

public class Activator implements BundleActivator {
    public void start(BundleContext context) {
        System.out.println("start @VERSION@");
    }

    public void stop(BundleContext context) {
        System.out.println("stop @VERSION@");
    }
}
