"""Seeded random Java programs whose behaviour changes once their code is hot."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from random_expressions import ARRAYS, FIELDS, LOCALS, TYPES, Expressions

TEMPLATE = Path(__file__).with_name("RandomProgram.java.in")
PROLOGUE = """int i1 = i0 * 31 + 7, i2 = phase;
long l1 = l0 >> 7;
double d1 = 1.5;
float f0 = i0;
Box b1 = new Box(i0, l1), b2 = new Box(i1, 9);
int[] a0 = {i0, 2, i1, 4};"""
# It passes no object to a call, so that they need not escape.
RESULT = ("mix(mix(i0 + 31L * i1 + 961L * i2 + a0[0] + 3 * a0[1] + 5 * a0[2] + 7 * a0[3], l0 + 3 * l1), "
          "b1.i + 3 * b1.l + 5 * b2.i + 7 * b2.l + b1.b + b1.c + b2.s + Double.doubleToLongBits(b1.d)) "
          "+ Double.doubleToLongBits(d0) + 3 * Double.doubleToLongBits(d1) + Float.floatToIntBits(f0)")
CAUGHT = ("Failure", "ArithmeticException", "IndexOutOfBoundsException", "NullPointerException",
          "RuntimeException", "RuntimeException")


class Statements(Expressions):
    def __init__(self, generator: random.Random, has_helper: bool) -> None:
        super().__init__(generator)
        self.has_helper = has_helper
        self.names = 0

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def block(self, depth: int, most: int = 3) -> str:
        return "\n".join(self.statement(depth) for _ in range(self.random.randint(1, most)))

    def statement(self, depth: int) -> str:
        inner = depth - 1
        nested = 1 if depth > 0 else 0
        return self.pick(
            (12, self.assignment),
            (4, self.reference_assignment),
            (3, self.aliased_accesses),
            (2, self.leave),
            (2 if self.has_helper and len(self.counters) < 2 else 0, self.call_helper),
            (1 if not self.counters else 0, lambda: "makeGarbage();"),
            (1, self.array_operation),
            (4 * nested, lambda: f"if ({self.condition(1)}) {{\n{self.block(inner)}\n}} "
                                 f"else {{\n{self.block(inner, 2)}\n}}"),
            (5 * nested if len(self.counters) < 2 else 0, lambda: self.loop(inner)),
            (2 if len(self.counters) < 2 else 0, self.array_loop),
            (nested if len(self.counters) < 2 else 0, self.edge_loop),
            (nested, lambda: self.switch(inner)),
            (3 * nested, lambda: self.attempt(inner)),
            (2 * nested, lambda: f"synchronized ({self.box(0)}) {{\n{self.block(inner)}\n}}"))

    def assignment(self) -> str:
        kind = self.random.choice(TYPES)
        if self.random.random() < 0.3:
            return f"{self.random.choice(LOCALS[kind])} = {self.value(kind, 2)};"
        return f"{self.place(kind, 1)} {self.random.choice(('+=', '+=', '-=', '*='))} {self.value(kind, 2)};"

    def aliased_accesses(self) -> str:
        """Two places that are the same in some phases, or for some values."""
        kind = self.random.choice(TYPES)
        field, array = self.random.choice(FIELDS[kind]), self.random.choice(ARRAYS[kind])
        first, second = self.random.sample(self.random.choice((
            [f"{box}.{field}" for box in ("b0", "SHARED", "escaped", "(phase > 1 ? b0 : b1)")],
            [f"{array}[{index}]" for index in ("1", "i0 & 3", "phase & 3")],
            ["ints[i0 & 31]", "otherInts[i0 & 31]"])), 2)
        return (f"{first} += {self.value(kind, 0)};\n{second} -= i1;\n"
                f"{self.random.choice(LOCALS[kind])} += {first};")

    def reference_assignment(self) -> str:
        local = self.random.choice(("b1", "b2"))
        return self.pick(
            (5, lambda: f"{local} = {self.box(2)};"),
            (2, lambda: f"{self.box(0)}.next = {self.box()};"),
            (2, lambda: f"if ({local}.next != null) {local} = {local}.next;"),
            (2, lambda: f"if ({self.condition(0)}) escaped = {local};"),
            (3, lambda: f"objects[{self.index('objects', 0)}] = {self.random.choice((local, 'shape(i1)'))};"),
            (1, lambda: f"if (objects[i1 & 31] instanceof Box) {local} = (Box) objects[i1 & 31];"))

    def leave(self) -> str:
        exits = ["throw new Failure();", f"return {RESULT};"]
        if self.counters:
            exits += ["break;", "continue;", f"break {self.counters[0]};", f"continue {self.counters[0]};"]
        return f"if ({self.condition(0)} && ({self.value('int', 0)} & 7) == 1) {self.random.choice(exits)}"

    def call_helper(self) -> str:
        arguments = (self.value("int", 1), self.value("long", 0), self.value("double", 0), self.box())
        return f"l1 ^= helper({', '.join(arguments)});"

    def array_operation(self) -> str:
        first, second = self.value("int", 0), self.value("int", 0)
        return self.random.choice((
            f"System.arraycopy(ints, {first} & 31, ints, {second} & 15, 30);",
            f"System.arraycopy(a0, 0, ints, {first} & 31, 4);",
            f"System.arraycopy(objects, {first} & 15, objects, {second} & 15, 9);",
            f"a0 = new int[] {{{first}, a0[0], {second}, a0[3]}};",
            f"a0 = new int[4 + ({first} & 7)];",
            "a0 = a0.clone();",
            f"Arrays.fill(bytes, 3, 20, (byte) {first});"))

    def loop(self, depth: int) -> str:
        counter, step = self.fresh("k"), self.random.choice((1, 1, 1, 2, 3))
        limit = self.random.choice(("3", "12", "40", "(i0 & 31)", "30 + phase * 7", "ints.length - 12"))
        header = self.random.choice((
            f"int {counter} = 0; {counter} < {limit}; {counter} += {step}",
            f"int {counter} = 1; {counter} <= {limit}; {counter} += {step}",
            f"int {counter} = {limit}; {counter} >= 0; {counter} -= {step}",
            f"int {counter} = {limit}; {counter} > 1 - phase / 2; {counter} -= {step}"))
        with self.inside_loop(counter):
            return f"{counter}: for ({header}) {{\n{self.block(depth)}\n}}"

    def array_loop(self) -> str:
        """One that may be vectorized, whose arrays may overlap, and whose bounds fail in a late phase."""
        counter, kind = self.fresh("k"), self.random.choice(TYPES)
        start = self.random.choice(("0", "1", "i0 & 3", "2 - phase * phase / 5"))
        limit = self.random.choice(("48", "ints.length - 1", "45 + phase * 4", "50 + (i0 & 7)"))

        def element() -> str:
            array = self.random.choice([name for name in ARRAYS[kind] if name != "a0"])
            return f"{array}[{counter}{self.random.choice(('', '', ' + 1'))}]"

        local = self.random.choice(LOCALS[kind])
        target = self.random.choice((element(), element(), local))
        operand = self.random.choice((element(), local, counter))
        return (f"for (int {counter} = {start}; {counter} < {limit}; {counter}++) {{\n"
                f"{target} += {element()} {self.random.choice('+-*')} {operand};\n}}")

    def edge_loop(self) -> str:
        """Its counter runs up to the end of its type, and in a late phase may wrap around."""
        counter, step = self.fresh("k"), self.random.choice((1, 2, 5))
        kind, box = self.random.choice((("int", "Integer"), ("int", "Integer"), ("long", "Long")))
        end, inward, outward, test = self.random.choice(((f"{box}.MAX_VALUE", "-", "+", "<"),
                                                         (f"{box}.MIN_VALUE", "+", "-", ">")))
        test += self.random.choice(("", "="))
        return (f"for ({kind} {counter} = {end} {inward} 20, fuel = 30; "
                f"{counter} {test} {end} {inward} (8 - phase * 2); {counter} {outward}= {step}) {{\n"
                f"l1 = l1 * 3 + {counter};\nif (--fuel == 0) break;\n}}")

    @contextmanager
    def inside_loop(self, counter: str) -> Iterator[None]:
        self.counters.append(counter)
        yield
        self.counters.pop()

    def switch(self, depth: int) -> str:
        keys = sorted(self.random.sample(range(self.random.choice((5, 16))), 3))
        endings = ("break;", "break;", "")
        cases = "".join(f"case {key}:\n{self.block(depth, 1)}\n{self.random.choice(endings)}\n"
                        for key in keys)
        selector = f"{self.value('int', 1)} & (3 + phase * 3)"
        return f"switch ({selector}) {{\n{cases}default:\n{self.assignment()}\n}}"

    def attempt(self, depth: int) -> str:
        body = f"try {{\n{self.block(depth)}\n}}"
        if self.random.random() < 0.25:
            return f"{body} finally {{\n{self.assignment()}\n}}"
        return f"{body} catch ({self.random.choice(CAUGHT)} {self.fresh('e')}) {{\n{self.block(0, 2)}\n}}"


def indented(text: str) -> str:
    lines, depth = [], 0
    for line in filter(None, text.split("\n")):
        depth -= line.startswith("}")
        lines.append("    " * depth + line)
        depth += line.endswith("{")
    return "\n".join(lines)


def method(name: str, body: str) -> str:
    return (f"static long {name}(int i0, long l0, double d0, Box b0) {{\n"
            f"{PROLOGUE}\n{body}\nreturn {RESULT};\n}}")


def program(seed: int) -> str:
    """The same seed always gives the same class."""
    generator = random.Random(seed)
    helper = Statements(generator, has_helper=False).block(1)
    statements = Statements(generator, has_helper=True)
    parts = [statements.statement(3) for _ in range(generator.randint(2, 5))]
    if generator.random() < 0.6:
        index = generator.randrange(len(parts))
        parts[index] = f"for (int turn = turns; turn > 0; turn--) {{\ni0 += turn;\n{parts[index]}\n}}"
    body = "\n".join(parts)
    return indented(f"final class Random{seed} extends Scaffold {{\n"
                    f"{method('helper', helper)}\n{method('body', body)}\n"
                    "long call(int i, long l, double d, Box box) { return body(i, l, d, box); }\n}")


def generate(name: str, seeds: Sequence[int]) -> str:
    """The source of a class `name`, which runs these programs and prints a line for each."""
    text = TEMPLATE.read_text(encoding="utf-8")
    for key, value in {"NAME": name, "SEEDS": " ".join(map(str, seeds)),
                       "PROGRAMS": "\n\n".join(map(program, seeds))}.items():
        text = text.replace(f"@{key}@", value)
    return text
