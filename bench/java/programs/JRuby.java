// JRuby runs a script of blocks, hashes, strings and small objects, which it compiles to classes as they get hot.
// options: -Xmx512m -Djruby.home=/usr/share/jruby -Djruby.native.enabled=false -Djruby.jit.background=false
// packages: jruby
// jars: jruby/lib/jruby.jar
// timeout: 180
import org.jruby.Ruby;
import org.jruby.RubyInstanceConfig;

public class JRuby {
    static final String SCRIPT = """
        Entry = Struct.new(:account, :amount, :tag)

        class Ledger
          include Enumerable

          def initialize
            @entries = []
          end

          def <<(entry)
            @entries << entry
            self
          end

          def each(&block)
            @entries.each(&block)
          end

          def report
            group_by(&:account).map { |account, rows| [account, rows.sum(&:amount), rows.map(&:tag).uniq.size] }
              .sort_by { |account, total, _| [-total, account] }
              .map { |account, total, tags| format('%-12s %8d %3d', account, total, tags) }
          end
        end

        def distance(from, to)
          row = (0..to.size).to_a
          from.each_char.with_index(1) do |left, i|
            diagonal, row[0] = row[0], i
            to.each_char.with_index(1) do |right, j|
              diagonal, row[j] = row[j], [row[j] + 1, row[j - 1] + 1, diagonal + (left == right ? 0 : 1)].min
            end
          end
          row.last
        end

        def work
          seed = 42
          draw = ->(limit) { (seed = seed * 16_807 % 2_147_483_647) % limit }
          (1..10).sum do
            ledger = Ledger.new
            8000.times { ledger << Entry.new("acct-#{draw.(300)}", draw.(5000), :"tag#{draw.(20)}") }
            lines = ledger.report
            words = Hash.new(0)
            lines.each { |line| line.scan(/[a-z]+|\\d+/) { |word| words[word] += 1 } }
            words.size + lines.first(80).each_cons(2).sum { |first, second| distance(first, second) }
          end
        end
        """;

    public static void main(String[] args) throws Exception {
        RubyInstanceConfig configuration = new RubyInstanceConfig();
        configuration.setDisableGems(true);
        Ruby ruby = Ruby.newInstance(configuration);
        ruby.executeScript(SCRIPT, "workload.rb");
        Harness.run(args, 15, () -> ruby.getTopSelf().callMethod(ruby.getCurrentContext(), "work").toString());
    }
}
