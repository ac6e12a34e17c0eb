"""Random Java expressions over the variables of RandomProgram.java.in and of a generated method."""

import random
from collections.abc import Callable

TYPES = ("int", "int", "int", "long", "long", "double", "float")
LOCALS = {"int": ("i0", "i1", "i2"), "long": ("l0", "l1"), "double": ("d0", "d1"), "float": ("f0",)}
FIELDS = {"int": ("b", "c", "s", "i", "i", "i", "v"), "long": ("l",), "double": ("d",), "float": ("f",)}
ARRAYS = {"int": ("ints", "ints", "otherInts", "bytes", "chars", "shorts", "grid[i2 + 1 & 7]", "a0", "a0"),
          "long": ("longs",), "double": ("doubles",), "float": ("floats",)}
STATICS = {"int": "staticInt", "long": "staticLong", "double": "staticDouble", "float": "f0"}
EDGES = {
    "int": ("0", "1", "2", "3", "7", "31", "32", "255", "(-1)", "(-8)", "65536", "Integer.MIN_VALUE",
            "Integer.MAX_VALUE"),
    "long": ("0L", "1L", "63L", "(-1L)", "4294967296L", "1000003L", "Long.MIN_VALUE", "Long.MAX_VALUE"),
    "double": ("0.0", "(-0.0)", "0.5", "3.25", "(-7.0)", "1e19", "Double.NaN", "Double.POSITIVE_INFINITY"),
    "float": ("0.0f", "(-0.0f)", "1.5f", "3e9f", "(-2.0f)", "Float.NaN"),
}
# Each takes one or two operands of the type that it returns.
LIBRARY = {
    "int": ("Math.abs({})", "Math.min({}, {})", "Math.max({}, {})", "Integer.bitCount({})",
            "Integer.numberOfLeadingZeros({})", "Integer.numberOfTrailingZeros({})",
            "Integer.rotateLeft({}, {})", "Integer.compareUnsigned({}, {})", "Math.floorMod({}, {} | 1)",
            "Integer.reverseBytes({})", "Integer.valueOf({}).intValue()",
            "((byte) {})", "((short) {})", "((char) {})", "(-{})", "(~{})", "Integer.signum({})",
            "Integer.compare({}, {})", "Math.addExact({} >> (3 - phase / 2), {} >> 1)",
            "operator.applyAsInt({}, {})", "text.charAt({} & 63)"),
    "long": ("Math.abs({})", "Math.min({}, {})", "Math.multiplyHigh({}, {})", "Long.reverseBytes({})",
             "Long.numberOfLeadingZeros({})", "Long.compare({}, {})", "Long.valueOf({}).longValue()",
             "(-{})", "Long.rotateRight({}, (int) {})", "Long.bitCount({})", "Math.floorDiv({}, {} | 1)",
             "Math.multiplyExact({} >> 33, {} >> (32 - phase * phase))"),
    "double": ("Math.abs({})", "Math.sqrt({})", "Math.floor({})", "Math.rint({})", "Math.min({}, {})",
               "Math.max({}, {})", "Math.signum({})", "(-{})", "Math.ceil({})", "Math.round({})",
               "Double.compare({}, {})"),
    "float": ("Math.abs({})", "Math.min({}, {})", "Math.max({}, {})", "(-{})", "Math.round({})"),
}


class Expressions:
    """Few expressions throw in the early phases, so hot code is compiled on guesses that then fail."""

    def __init__(self, generator: random.Random) -> None:
        self.random = generator
        self.counters: list[str] = []  # The variables of the enclosing loops.

    def pick(self, *choices: tuple[int, Callable[[], str]]) -> str:
        weights, makers = zip(*choices)
        maker: Callable[[], str] = self.random.choices(makers, weights)[0]
        return maker()

    def box(self, depth: int = 1) -> str:
        inner = depth - 1
        if depth <= 0:
            return self.random.choice(("b0", "b1", "b1", "b2", "b2", "SHARED", "escaped"))
        return self.pick(
            (10, lambda: self.box(0)),
            (3, lambda: f"new Box({self.value('int', inner)}, {self.value('long', inner)})"),
            (2, lambda: f"{self.box(inner)}.plus({self.box(inner)})"),
            (2, lambda: f"({self.condition(inner)} ? {self.box(inner)} : {self.box(inner)})"))

    def index(self, array: str, depth: int) -> str:
        mask = 3 if array == "a0" else self.random.choice((31, 31, 31, 63))
        if self.counters and array != "a0" and self.random.random() < 0.7:
            form = self.random.choice(("{}", "{}", "{} + 1", "{} + 5", "{} + phase * 4", "52 - {}",
                                       "{} + (i0 & 7)", "{} * 2 & 63", "({} >> 1) * 2"))
            return form.format(self.random.choice(self.counters))
        return self.pick((1, lambda: str(self.random.randint(0, mask))),
                         (2, lambda: f"{self.value('int', depth)} & {mask}"))

    def place(self, kind: str, depth: int) -> str:
        """Something that can be assigned to."""
        array = self.random.choice(ARRAYS[kind])
        return self.pick(
            (6, lambda: self.random.choice(LOCALS[kind])),
            (1, lambda: STATICS[kind]),
            (3, lambda: f"{self.box(min(depth, 1))}.{self.random.choice(FIELDS[kind])}"),
            (3, lambda: f"{array}[{self.index(array, depth - 1)}]"))

    def condition(self, depth: int) -> str:
        kind, inner = self.random.choice(TYPES), depth - 1
        comparison = self.random.choice(("<", "<=", ">", ">=", "==", "!="))
        nested = 1 if depth > 0 else 0
        return self.pick(
            (6, lambda: f"({self.value(kind, inner)} {comparison} {self.value(kind, inner)})"),
            (3, lambda: f"(phase >= {self.random.randint(1, 4)})"),
            (2, lambda: f"(({self.value('int', inner)} & {self.random.choice((1, 3, 15))}) == 0)"),
            (1, lambda: f"({self.box(0)} == {self.box(0)})"),
            (1, lambda: f"({self.box(0)}.next != null)"),
            (1, lambda: f"Thread.holdsLock({self.box(0)})"),
            (1, lambda: f"(shape(i0) instanceof {self.random.choice(('Square', 'Base', 'Circle'))})"),
            (nested, lambda: f"({self.condition(inner)} {self.random.choice(('&&', '||'))} "
                             f"{self.condition(inner)})"),
            (nested, lambda: f"!{self.condition(inner)}"))

    def value(self, kind: str, depth: int) -> str:
        if depth <= 0:
            counters = self.counters if kind == "int" else []
            return self.random.choice([*LOCALS[kind] * 4, *counters * 4, *self.random.sample(EDGES[kind], 3)])
        inner = depth - 1
        text = self.pick(
            (5, lambda: self.place(kind, inner)),
            (8, lambda: self.arithmetic(kind, inner)),
            (2, lambda: self.value(self.random.choice(TYPES), inner)),
            (2, lambda: self.random.choice(LIBRARY[kind]).format(self.value(kind, inner),
                                                                 self.value(kind, inner))),
            (1, lambda: f"({self.condition(inner)} ? {self.value(kind, inner)} : {self.value(kind, inner)})"),
            (1, lambda: self.call(inner)))
        return f"(({kind}) {text})"

    def arithmetic(self, kind: str, depth: int) -> str:
        is_integer = kind in ("int", "long")
        operator = self.random.choice(("+", "+", "-", "*", "/", "%", *(("&", "|", "^", "<<", ">>", ">>>")
                                                                       if is_integer else ())))
        left, right = self.value(kind, depth), self.value(kind, depth)
        if is_integer and self.random.random() < 0.3:
            right = self.random.choice(EDGES[kind][1:])  # A constant other than zero, for the folder.
        elif is_integer and operator in "/%":
            right = f"({right} | (phase < {self.random.choice((3, 9, 9))} ? 1 : 0))"
        return f"({left} {operator} {right})"

    def call(self, depth: int) -> str:
        return self.random.choice((
            "shape({}).area({})", "shape({}).weight({})", "((Base) shape(phase == 4 ? 3 : 0)).tag({})",
            "((Base) shape({})).size", self.box(0) + ".bump({})",
        )).format(self.value("int", depth), self.value("int", depth))
