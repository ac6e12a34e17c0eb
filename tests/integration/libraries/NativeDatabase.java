import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.sqlite.Function;

/** SQLite's driver, whose native code calls back into Java. */
public class NativeDatabase {
    public static void main(String[] args) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:")) {
            Function.create(connection, "square", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    result(value_int(0) * value_int(0));
                }
            });
            ResultSet rows = connection.createStatement().executeQuery(
                    "with recursive n(i) as (select 1 union select i + 1 from n where i < 100) "
                            + "select sum(square(i)) from n");
            System.out.println(rows.getInt(1));
        }
    }
}
