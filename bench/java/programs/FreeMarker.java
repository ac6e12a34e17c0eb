// FreeMarker fills templates from beans: a tree interpreter, reflection, wrappers, and formats of numbers.
// options: -Xmx512m
// packages: libfreemarker-java
// jars: freemarker.jar
// timeout: 120
import freemarker.template.Configuration;
import freemarker.template.Template;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;

public class FreeMarker {
    static final int PAGES = 40;

    static final String PAGE = """
        <#ftl output_format="HTML">
        <#macro cell kind="plain"><td class="${kind}"><#nested></td></#macro>
        <#function worth lines>
          <#local sum = 0>
          <#list lines as line><#local sum += line.price * line.count></#list>
          <#return sum>
        </#function>
        <h1>${title?cap_first}</h1>
        <#list orders?sort_by("customer") as order>
          <h2 class="${order?item_parity}">${order.customer?upper_case} (${order?counter})</h2>
          <#if order.urgent><b>urgent</b><#elseif order.lines?size gt 5>large<#else>usual</#if>
          <#list order.lines>
            <table><#items as line><tr>
              <@cell>${line.product?replace("-", " ")?left_pad(14)}</@cell>
              <@cell kind="number">${line.count}</@cell>
              <@cell kind="number">${line.price?string("#,##0.00")}</@cell>
            </tr></#items></table>
          </#list>
          <p>${worth(order.lines)?round} for ${order.note!"no <reason>"}</p>
        </#list>
        """;

    public static final class Line {
        private final String product;
        private final int count;
        private final double price;

        Line(Random random) {
            product = "part-" + random.nextInt(500) + "-&-case";
            count = 1 + random.nextInt(9);
            price = random.nextInt(400_000) / 100.0;
        }

        public String getProduct() { return product; }
        public int getCount() { return count; }
        public double getPrice() { return price; }
    }

    public static final class Order {
        private final String customer;
        private final boolean urgent;
        private final List<Line> lines = new ArrayList<>();

        Order(Random random) {
            customer = "customer " + random.nextInt(10_000);
            urgent = random.nextInt(5) == 0;
            for (int count = 1 + random.nextInt(9); count > 0; count--) {
                lines.add(new Line(random));
            }
        }

        public String getCustomer() { return customer; }
        public boolean isUrgent() { return urgent; }
        public List<Line> getLines() { return lines; }
        public String getNote() { return urgent ? "a \"rush\"" : null; }
    }

    static String fillAll(Configuration configuration) throws Exception {
        Template template = new Template("orders", PAGE, configuration);
        Random random = new Random(11);
        long length = 0;
        int hash = 0;
        for (int page = 0; page < PAGES; page++) {
            List<Order> orders = new ArrayList<>();
            while (orders.size() < 200) {
                orders.add(new Order(random));
            }
            StringWriter text = new StringWriter();
            template.process(Map.of("title", "orders of day " + page, "orders", orders), text);
            length += text.getBuffer().length();
            hash = hash * 31 + text.toString().hashCode();
        }
        return length + " characters, hash " + hash;
    }

    public static void main(String[] args) throws Exception {
        Configuration configuration = new Configuration(Configuration.VERSION_2_3_31);
        configuration.setLocale(Locale.US);
        Harness.run(args, 15, () -> fillAll(configuration));
    }
}
