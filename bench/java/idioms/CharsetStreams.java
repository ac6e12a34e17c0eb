// A writer and a reader over ASCII and Latin-1 text.
// options: -Xmx512m

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;

public class CharsetStreams {
    static final String TEXT = "plain words ".repeat(600);
    static final char[] CHARS = new char[8000];

    static long work() throws Exception {
        long sum = 0;
        for (int i = 0; i < 3_000; i++) {
            var bytes = new ByteArrayOutputStream();
            try (var writer = new OutputStreamWriter(bytes, i % 2 == 0 ? UTF_8 : ISO_8859_1)) {
                writer.write(TEXT);
            }
            sum += new InputStreamReader(new ByteArrayInputStream(bytes.toByteArray()), UTF_8).read(CHARS);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, CharsetStreams::work);
    }
}
