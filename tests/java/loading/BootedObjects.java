// The objects that booting makes must be the same ones that the library later finds in its static fields.
// The output is that of HotSpot 21: with its archive, HotSpot 17 has second copies of the enum constants.

import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleDescriptor.Requires;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.spi.ToolProvider;

public class BootedObjects {
    static void check() throws Exception {
        ModuleLayer layer = ModuleLayer.boot();
        Module base = Object.class.getModule();
        Module sql = layer.findModule("java.sql").orElseThrow();
        System.out.println(List.of(Class[].class.getComponentType() == Class.class,
            String[][].class.getComponentType() == String[].class, int[].class.getModule() == base,
            java.util.zip.Adler32.class.getModule() == base, layer.findModule("java.base").orElseThrow() == base));
        System.out.println(List.of(layer.parents().get(0) == ModuleLayer.empty(),
            layer.configuration().parents().get(0) == Configuration.empty(), base.getName() == "java.base",
            sql.getClassLoader() == ClassLoader.getPlatformClassLoader(), java.sql.Date.class.getModule() == sql));

        ModuleDescriptor descriptor = sql.getDescriptor();
        System.out.println(descriptor.requires().stream().filter(other -> other.modifiers().contains(Requires.Modifier.TRANSITIVE))
            .map(Requires::name).sorted().toList());
        System.out.println(List.of(Requires.Modifier.valueOf("MANDATED") == Requires.Modifier.MANDATED,
            base.getDescriptor().requires() == Set.<Requires>of(), sql.canRead(base), base.canRead(sql),
            base.isExported("java.util"), base.isExported("jdk.internal.misc"), base.isOpen("java.lang", sql)));
        System.out.println(List.of(Long.valueOf(127) == Long.valueOf(127), Character.valueOf('a') == Character.valueOf('a'),
            new Locale("en", "US").getLanguage() == "en", Locale.forLanguageTag("en-US").equals(Locale.US),
            new Attributes.Name("main-class").equals(Attributes.Name.MAIN_CLASS)));
        System.out.println(ServiceLoader.load(ToolProvider.class).stream().anyMatch(tool -> tool.get().name().equals("jar")));
    }

    public static void main(String[] args) throws Exception {
        check();
        System.gc();
        check();
    }
}
