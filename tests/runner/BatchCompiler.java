import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/** Runs javac once for each line of tab-separated arguments, in one process, so that it warms up only once. */
public class BatchCompiler {
    public static void main(String[] args) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        int failures = 0;
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            if (javac.run(null, null, null, line.split("\t")) != 0) {
                failures++;
            }
        }
        System.exit(failures == 0 ? 0 : 1);
    }
}
