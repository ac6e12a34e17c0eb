// With previews on, a class may use those of the running release, and of no other.
// options: --enable-preview

import java.io.InputStream;
import java.nio.ByteBuffer;

public class PreviewClasses {
    static final int PREVIEW = 0xffff;

    static class Subject {}

    static boolean accepts(byte[] bytes, int release, int minor) {
        ByteBuffer.wrap(bytes).putShort(4, (short) minor).putShort(6, (short) (release + 44));
        try {
            new ClassLoader() {
                {
                    defineClass(null, bytes, 0, bytes.length);
                }
            };
            return true;
        } catch (UnsupportedClassVersionError e) {
            return false;
        }
    }

    public static void main(String[] args) throws Exception {
        try (InputStream in = PreviewClasses.class.getResourceAsStream("PreviewClasses$Subject.class")) {
            byte[] bytes = in.readAllBytes();
            for (int distance = -1; distance <= 1; distance++) {
                int release = Runtime.version().feature() + distance;
                System.out.println("release " + distance + ": plain " + accepts(bytes, release, 0)
                        + ", preview " + accepts(bytes, release, PREVIEW));
            }
        }
    }
}
