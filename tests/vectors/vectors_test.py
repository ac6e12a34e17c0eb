"""Compiled operations of the Vector API give what its Java code gives, and keep their vectors in registers.

JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK. `Sample` takes one in 37 of the pairs of an
operation and a species, and `Whole` takes all.
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "runner"))

from running import jkiln_in  # noqa: E402

BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
MODULE = "--add-modules=jdk.incubator.vector"
COMPILE_KERNELS = ["-XX:CodeStore=off", "-Xbatch", "-XX:Tiers=llvm", "-XX:+VerifyIR",
                   "-XX:Policy=threshold,calls=100,osr=1000000,loops=100000000",
                   "-XX:CompileOnly=Kernel*::run"]
# The library's Java code runs these lane by lane. That of JDK 17 offers the VM fewer operations.
LEFT_TO_JAVA = (r"(UNARY|BINARY) (A(SIN|COS|TAN)|ATAN2|(SIN|COS|TAN)H|EXPM1|LOG10|LOG1P|CBRT"
                r"|HYPOT|COMPRESS_BITS|EXPAND_BITS)|REDUCE (UMIN|UMAX)")
if 'JAVA_VERSION="17' in (JDK / "release").read_text(encoding="utf-8"):
    LEFT_TO_JAVA += "|BINARY RO[LR]|MASK_BITS |MEMORY "


def assert_agreement(test: unittest.TestCase, step: int) -> None:
    with tempfile.TemporaryDirectory() as classes:
        subprocess.run([JDK / "bin/javac", MODULE, "-d", classes, *HERE.glob("*.java")], check=True)
        arguments = [MODULE, *COMPILE_KERNELS, "-cp", classes, "Vectors", str(step)]
        run = subprocess.run([jkiln_in(BUILD), *arguments], stdout=subprocess.PIPE, encoding="utf-8",
                             check=True)
    rows = [line.split("\t") for line in run.stdout.splitlines()]
    test.assertGreater(sum(verdict == "agrees" for _, _, verdict in rows), 800 // step)
    for operation, species, verdict in rows:
        with test.subTest(operation=operation, species=species):
            test.assertIn(verdict, ("agrees", "refused", "allocates"))
            if verdict == "allocates":
                test.assertRegex(operation, f"^({LEFT_TO_JAVA})$")


class Sample(unittest.TestCase):
    def test_compiled_code_agrees(self) -> None:
        assert_agreement(self, 37)


class Whole(unittest.TestCase):
    def test_compiled_code_agrees(self) -> None:
        assert_agreement(self, 1)


if __name__ == "__main__":
    unittest.main()
