// Saxon builds a document and answers an XQuery of joins, groups and sorts: lazy iterators over a compact tree.
// options: -Xmx512m
// packages: libsaxonhe-java
// jars: Saxon-HE.jar
// timeout: 120
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Random;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.XQueryEvaluator;

public class Saxon {
    static final int AUTHORS = 150;
    static final int BOOKS = 4000;

    static final String QUERY = """
        declare function local:mean($books) { round(avg($books/xs:decimal(price)), 2) };
        <report>{
          for $author in //author
          let $books := /library/book[@by = $author/@id]
          where count($books) > 2
          order by local:mean($books) descending, string($author)
          return <author name="{upper-case($author)}" mean="{local:mean($books)}">{
            for $book in $books[matches(title, '[13579] of')]
            return <title year="{$book/@year}">{string-join(reverse(tokenize($book/title, ' ')), '-')}</title>
          }</author>,
          for $book in //book
          group by $decade := $book/@year idiv 10
          order by $decade
          return <decade first="{$decade * 10}" books="{count($book)}" tags="{count(distinct-values($book/tag))}"/>
        }</report>
        """;

    static String library() {
        Random random = new Random(3);
        StringBuilder text = new StringBuilder("<library>");
        for (int i = 0; i < AUTHORS; i++) {
            text.append("<author id='a").append(i).append("'>writer ").append(random.nextInt(9999)).append("</author>");
        }
        for (int i = 0; i < BOOKS; i++) {
            text.append("<book by='a").append(random.nextInt(AUTHORS)).append("' year='").append(1900 + random.nextInt(120));
            text.append("'><title>volume ").append(i).append(" of tales &amp; notes</title>");
            text.append("<price>").append(random.nextInt(90)).append(".25</price>");
            text.append("<tag>t").append(random.nextInt(300)).append("</tag></book>");
        }
        return text.append("</library>").toString();
    }

    static String answer(Processor processor, String library) throws Exception {
        XQueryEvaluator query = processor.newXQueryCompiler().compile(QUERY).load();
        query.setSource(new StreamSource(new StringReader(library)));
        StringWriter report = new StringWriter();
        query.run(processor.newSerializer(report));
        return report.getBuffer().length() + " characters, hash " + report.toString().hashCode();
    }

    public static void main(String[] args) throws Exception {
        Processor processor = new Processor(false);
        String library = library();
        Harness.run(args, 15, () -> answer(processor, library));
    }
}
