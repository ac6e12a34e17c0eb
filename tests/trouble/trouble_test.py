"""What a program sees when the VM runs short of something.

JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK.
"""

import json
import os
import resource
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
CLASSES = BUILD / "tests/trouble-classes"
ONLY_SMALL = ("-Xcomp", "-XX:CompileOnly=Trouble::small")

LOOPS = "".join(f"for (int i = 0; i < n; i++) a[i] += a[i + {step % 5}] * {step};" for step in range(150))
# As the JDK's tables of names are written.
TABLE = ("".join(f"Object name{number} = new Object[1];" for number in range(400))
         + "".join(f"rows[0] = new Object[] {{name{row % 400}}};" for row in range(800)))
# Methods that would take LLVM seconds, and then a program that goes on.
HEAVY = """public class Heavy {
    static int heavy(int[] a, int n) { %s return n; }

    static void table(Object[][] rows) { %s }

    public static void main(String[] args) throws Exception {
        heavy(new int[9], 3);
        table(new Object[1][]);
        Trouble.main(args);
    }
}""" % (LOOPS, TABLE)


def setUpModule() -> None:
    CLASSES.mkdir(parents=True, exist_ok=True)
    (CLASSES / "Heavy.java").write_text(HEAVY)
    subprocess.run([JDK / "bin/javac", "-XDignore.symbol.file", "-d", CLASSES, CLASSES / "Heavy.java",
                    Path(__file__).with_name("Trouble.java")], check=True)


def expected_output() -> str:
    total = 0
    for turn in range(20_000):
        value = (total + turn) % 2**64
        total = (value * 31 + (value >> 7)) % 2**64
    return f"{total - 2**64 if total >= 2**63 else total}\n"


class Trouble(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.limits = {resource.RLIMIT_CORE: 0}

    def run_vm(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        def apply_limits() -> None:
            for kind, limit in self.limits.items():
                resource.setrlimit(kind, (limit, limit))

        environment = {"JAVA_HOME": str(JDK), "HOME": str(self.folder), "MALLOC_ARENA_MAX": "1"}
        return subprocess.run([BUILD / "bin/jkiln", "-XX:EventLog=log", "-cp", CLASSES, *arguments],
                              cwd=self.folder, env=environment, capture_output=True, encoding="utf-8",
                              timeout=300, preexec_fn=apply_limits)

    def survives(self, *arguments: str) -> str:
        """The program gives its right answer. Returns the standard error."""
        result = self.run_vm(*arguments)
        self.assertEqual((result.returncode, result.stdout), (0, expected_output()), result.stderr)
        return result.stderr

    def events(self, kind: str) -> list[dict[str, str]]:
        events = map(json.loads, (self.folder / "log").read_text().splitlines())
        return [event for event in events if event["event"] == kind]

    def test_full_code_cache(self) -> None:
        self.survives("-Xcomp", "-XX:CompileOnly=java.util.regex.*::*,java.lang.String::*",
                      "-XX:ReservedCodeCacheSize=64k", "Trouble", "library")
        self.assertTrue(self.events("evicted"))

    def assert_heavy_is_abandoned(self, limit: str, reason: str) -> None:
        self.survives("-Xcomp", "-XX:Tiers=llvm", "-XX:CompileOnly=Heavy::heavy,Trouble::small",
                      limit, "Heavy")
        self.assertEqual([(event["method"], event["reason"]) for event in self.events("refused")],
                         [("Heavy::heavy([II)I", f"abandoned: {reason}")])
        self.assertEqual([event["method"] for event in self.events("compiled")], ["Trouble::small(J)J"])

    def test_a_table_with_many_live_locals_is_refused_before_llvm_labours_on_it(self) -> None:
        self.survives("-Xcomp", "-XX:Tiers=llvm", "-XX:CompileOnly=Heavy::table", "Heavy")
        self.assertEqual([event["reason"] for event in self.events("refused")], ["too-large"])

    def test_compilation_that_takes_too_long(self) -> None:
        self.assert_heavy_is_abandoned("-XX:CompileTimeLimit=150", "over the time limit")

    def test_compilation_that_takes_too_much_memory(self) -> None:
        self.assert_heavy_is_abandoned("-XX:CompileMemoryLimit=8m", "over the memory limit")

    @unittest.skipIf("JKILN_ASAN" in os.environ, "the shadow memory alone is over the limit")
    def test_threads_that_cannot_start(self) -> None:
        self.limits[resource.RLIMIT_AS] = 16 << 30
        errors = self.survives("-Xmx64m", *ONLY_SMALL, "Trouble", "threads")
        self.assertIn("unable to create native thread", errors)
        self.assertIn("cannot start a compiler thread", errors)

    def test_full_disk_under_the_log(self) -> None:
        errors = self.survives("-XX:EventLog=/dev/full", *ONLY_SMALL, "Trouble")
        self.assertEqual(errors, "jkiln: warning: the event log ends here: No space left on device\n")

    def test_log_that_reaches_the_size_limit_of_files(self) -> None:
        self.limits[resource.RLIMIT_FSIZE] = 4096
        self.assertEqual(self.survives("-Xint", "Trouble"),
                         "jkiln: warning: the event log ends here: File too large\n")

    def test_crash_in_native_code_shows_both_stacks(self) -> None:
        result = self.run_vm("Trouble", "crash")
        self.assertEqual(result.returncode, -signal.SIGSEGV)
        self.assertRegex(result.stderr, r'(?s)SIGSEGV in thread .*Native frames:.*libjvm\.so.*Java frames'
                                        r'.*Trouble\.writeToNowhere\(Trouble\.java:\d+\).*Heap: ')


if __name__ == "__main__":
    unittest.main()
