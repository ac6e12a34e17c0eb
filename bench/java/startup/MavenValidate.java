// `mvn -o validate` of a small project, started as Maven's script starts it.
// packages: maven
// jars: maven/boot/plexus-classworlds-2.x.jar
import java.nio.file.Files;
import java.nio.file.Path;
import org.codehaus.plexus.classworlds.launcher.Launcher;

public class MavenValidate {
    static final String HOME = "/usr/share/maven";
    static final String PROJECT = """
            <project>
              <modelVersion>4.0.0</modelVersion>
              <groupId>org.example</groupId>
              <artifactId>shelf</artifactId>
              <version>1.0</version>
              <packaging>pom</packaging>
            </project>
            """;

    public static void main(String[] args) throws Exception {
        Files.writeString(Path.of("pom.xml"), PROJECT);
        System.setProperty("classworlds.conf", HOME + "/bin/m2.conf");
        System.setProperty("jansi.noreset", "true");
        System.setProperty("maven.home", HOME);
        System.setProperty("maven.multiModuleProjectDirectory", ".");
        System.setProperty("maven.repo.local", "repository");
        System.out.println(Launcher.mainWithExitCode(new String[] {"-o", "-B", "-q", "validate"}));
    }
}
