// Jython compiles Python to classes and runs it: generators, dictionaries, classes and exceptions, all on boxed values.
// options: -Xmx512m -Dpython.import.site=false -Dpython.cachedir.skip=true -Dpython.home=/usr/share/jython -Dpython.console.encoding=UTF-8
// packages: jython
// jars: jython.jar
// timeout: 180
import org.python.core.PyObject;
import org.python.util.PythonInterpreter;

public class Jython {
    static final String SCRIPT = """
        class Dice(object):
            def __init__(self):
                self.seed = 42

            def draw(self, limit):
                self.seed = self.seed * 75 % 65537
                return self.seed % limit

        class Point(object):
            def __init__(self, x, y):
                self.x, self.y = x, y

            def __add__(self, other):
                return Point(self.x + other.x, self.y + other.y)

            def key(self):
                return self.x, self.y

        STEPS = [Point(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]

        def neighbours(cells):
            for cell in cells:
                for step in STEPS:
                    yield (Point(*cell) + step).key()

        def live(cells):
            counts = {}
            for cell in neighbours(cells):
                counts[cell] = counts.get(cell, 0) + 1
            return set(cell for cell, count in counts.iteritems() if count == 3 or count == 2 and cell in cells)

        def index(dice):
            places = {}
            for line in xrange(1500):
                text = ' '.join('w%d' % dice.draw(400) for _ in range(8))
                for word in text.upper().split():
                    try:
                        places[word].append(line)
                    except KeyError:
                        places[word] = [line]
            return sorted(places, key=lambda word: (-len(places[word]), word))[:3]

        def work():
            dice = Dice()
            cells = set((dice.draw(40), dice.draw(40)) for _ in xrange(700))
            for _ in xrange(25):
                cells = live(cells)
            return '%d cells, %s' % (len(cells), [index(dice) for _ in range(4)][-1])
        """;

    public static void main(String[] args) throws Exception {
        PythonInterpreter python = new PythonInterpreter();
        python.exec(SCRIPT);
        PyObject work = python.get("work");
        Harness.run(args, 15, () -> work.__call__().toString());
    }
}
