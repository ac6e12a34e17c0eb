"""The instructions that order memory, in compiled code and in the interpreter's handlers.

Neither x86-64 nor an emulator on it shows a missing barrier at run time, so this reads the instructions.
CPU/expected.toml says which of them are significant, and gives a pattern for their sequence in each function.

JKILN_BUILD names the build folder, JKILN_CPU what it was built for, and JAVA_HOME the stock JDK.
"""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
import unittest
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "runner"))

from running import jkiln_in  # noqa: E402

BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
EXPECTED = tomllib.loads((HERE / os.environ["JKILN_CPU"] / "expected.toml").read_text(encoding="utf-8"))
EXPORT_UNSAFE = "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED"


def output_of(*command: str | Path, environment: dict[str, str] | None = None) -> str:
    return subprocess.run(command, env=os.environ | (environment or {}), stdout=subprocess.PIPE,
                          encoding="utf-8", check=True).stdout


def disassemble(hexadecimal: str) -> str:
    return subprocess.run(["llvm-mc-22", "--disassemble", *EXPECTED["disassembler"]], input=hexadecimal,
                          capture_output=True, encoding="utf-8", check=True).stdout


def listings_in(output: str) -> dict[str, str]:
    listing = re.compile(r"::(\w+)\(\S+ in the back end\n(.*?)(?=^--- |\Z)", re.MULTILINE | re.DOTALL)
    return dict(listing.findall(output))


class BarrierCase(unittest.TestCase):
    def assert_sequences(self, patterns: dict[str, str], assembly: dict[str, str]) -> None:
        for name, pattern in patterns.items():
            with self.subTest(name):
                found = re.findall(rf"^\s+({EXPECTED['significant']})", assembly[name], re.MULTILINE)
                sequence = "; ".join(" ".join(instruction.split()) for instruction in found)
                self.assertRegex(sequence, rf"^(?:{pattern})$", assembly[name])


class Compiled(BarrierCase):
    classes: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.classes = cls.enterClassContext(tempfile.TemporaryDirectory())
        output_of(JDK / "bin/javac", EXPORT_UNSAFE, "-d", cls.classes, HERE / "Barriers.java")

    def check(self, tier: str, assembly_in: Callable[[str], str]) -> None:
        for environment in EXPECTED["environments"]:
            output = output_of(jkiln_in(BUILD), EXPORT_UNSAFE, "-Xbatch", f"-XX:Tiers={tier}",
                               "-XX:Policy=threshold,calls=50", "-XX:CompileOnly=Barriers$Checked::*",
                               "-XX:PrintIR=*::*", "-cp", self.classes, "Barriers", environment=environment)
            listings = listings_in(output)
            self.assertEqual(listings.keys(), EXPECTED["compiled"].keys())
            self.assert_sequences(EXPECTED["compiled"],
                                  {name: assembly_in(listing) for name, listing in listings.items()})

    def test_llvm(self) -> None:
        self.check("llvm", lambda listing: listing.partition("\ncode:")[2])

    def test_quick(self) -> None:
        self.check("quick", disassemble)


class Widths(unittest.TestCase):
    """LLVM stored only the bytes that change, so a racing thread saw a value that nobody had written."""

    def test_a_variable_is_written_whole_and_once(self) -> None:
        classes = self.enterContext(tempfile.TemporaryDirectory())
        output_of(JDK / "bin/javac", "-d", classes, HERE / "Widths.java")
        output = output_of(jkiln_in(BUILD), "-Xbatch", "-XX:Tiers=llvm", "-XX:Policy=threshold,calls=50",
                           "-XX:CodeStore=off", "-XX:CompileOnly=Widths$Checked::*", "-XX:PrintIR=*::*",
                           "-cp", classes, "Widths")
        stores = {name: re.findall(EXPECTED["store"], listing.partition("\ncode:")[2], re.MULTILINE)
                  for name, listing in listings_in(output).items()}
        self.assertEqual(stores, {name: [width] for name, width in EXPECTED["widths"].items()})


class Interpreted(BarrierCase):
    """For an optimized build, where the accesses are inlined into the handlers."""

    def test_handlers_have_their_barriers(self) -> None:
        listing = output_of("llvm-objdump-22", "--disassemble", "--demangle", "--no-show-raw-insn",
                            "--no-leading-addr", "--section=jkiln_handlers", BUILD / "lib/jkiln/libjvm.so")
        # A step that can be fused is a class, and its own handler is the step followed by a dispatch.
        name = r"jkiln::interpreter::(?:\(anonymous namespace\)::)?([^\n]*?)(?:::then<&[\w:]+::dispatch)?"
        handlers = re.findall(rf"^<[^\n]*?{name}\(unsigned int\*[^\n]*(.*?)\n\n", listing,
                              re.MULTILINE | re.DOTALL)
        self.assert_sequences(EXPECTED["interpreted"], dict(handlers))


if __name__ == "__main__":
    unittest.main()
