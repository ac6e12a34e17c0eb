// A handle to a caller-sensitive method acts for the class that looked it up, through a hidden class whose name,
// and so whose package, differs from that in its class file.

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;

public class CallerSensitiveHandles {
    public static void main(String[] args) throws Throwable {
        MethodHandle lookup = MethodHandles.lookup()
                .findStatic(MethodHandles.class, "lookup", MethodType.methodType(MethodHandles.Lookup.class));
        System.out.println(((MethodHandles.Lookup) lookup.invoke()).lookupClass().getName().split("/")[0]);

        for (String name : new String[] {"invoke", "invokeExact"}) {
            try {
                MethodHandle.class.getMethod(name, Object[].class).invoke(lookup, (Object) new Object[0]);
            } catch (InvocationTargetException e) {
                System.out.println(e.getCause());
            }
        }
    }
}
