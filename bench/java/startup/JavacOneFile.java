// javac compiles one small file.
import java.nio.file.Files;
import java.nio.file.Path;

public class JavacOneFile {
    static final String SOURCE = """
            import java.util.*;

            public class Shelf<T extends Comparable<T>> {
                record Slot(int row, String label) {}

                private final Map<Slot, List<T>> items = new HashMap<>();

                void put(Slot slot, T item) {
                    items.computeIfAbsent(slot, key -> new ArrayList<>()).add(item);
                }

                String describe() {
                    return items.size() + " slots, up to " + items.values().stream().flatMap(List::stream).max(T::compareTo);
                }
            }
            """;

    public static void main(String[] args) throws Exception {
        Files.writeString(Path.of("Shelf.java"), SOURCE);
        int status = com.sun.tools.javac.Main.compile(new String[] {"-d", "classes", "Shelf.java"});
        System.out.println(status);
        System.out.println(Files.exists(Path.of("classes/Shelf$Slot.class")));
    }
}
