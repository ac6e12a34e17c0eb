// Fields and constructors by reflection.
// options: -Xmx512m

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;

public class ReflectiveAccess {
    public static final class Point {
        public int x;
    }

    static long work() throws Exception {
        Constructor<Point> constructor = Point.class.getConstructor();
        Field field = Point.class.getField("x");
        long sum = 0;
        for (int i = 0; i < 3_000_000; i++) {
            Point point = constructor.newInstance();
            field.setInt(point, i);
            sum += (Integer) field.get(point);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 20, ReflectiveAccess::work);
    }
}
