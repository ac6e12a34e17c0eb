"""The way of a method through the forms of quick code, as the event log tells it.

JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
CLASSES = BUILD / "tests/tiering-classes"
BY_COUNTS = ("-Xbatch", "-XX:Policy=threshold,calls=1000,osr=10000,early=0.1")


def setUpModule() -> None:
    subprocess.run([JDK / "bin/javac", "-d", CLASSES, Path(__file__).with_name("Tiering.java")], check=True)


class Tiering(unittest.TestCase):
    def run_vm(self, method: str, turns: int, result: int, *options: str) -> None:
        self.log = Path(self.enterContext(tempfile.TemporaryDirectory())) / "log"
        command = [str(BUILD / "bin/jkiln"), f"-XX:EventLog={self.log}", "-XX:Tiers=quick", *options,
                   "-XX:CodeStore=off", f"-XX:CompileOnly=Tiering::{method}",
                   "-cp", str(CLASSES), "Tiering", method, str(turns)]
        self.assertEqual(subprocess.check_output(command, encoding="utf-8", timeout=300), f"{result}\n")

    def events(self, kind: str) -> list[dict[str, Any]]:
        events = map(json.loads, self.log.read_text().splitlines())
        return [event for event in events if event["event"] == kind]

    def test_profiling_code_counts_calls_and_branches(self) -> None:
        self.run_vm("choose", 2000, sum(range(100, 2000)), *BY_COUNTS)
        self.assertEqual([event.get("profiling", False) for event in self.events("compiled")], [True, False])
        # The interpreter saw the call in one turn of a hundred, and the profiling code in each.
        self.assertGreater(self.events("inlined")[-1]["calls"][0]["frequency"], 0.8)

    def test_a_loop_moves_from_profiling_code_to_quick_code(self) -> None:
        self.run_vm("spin", 50_000, sum(range(50_000)), *BY_COUNTS)
        compiled = self.events("compiled")
        self.assertEqual([("osrBci" in event, event.get("profiling", False)) for event in compiled],
                         [(True, True), (True, False)])
        self.assertEqual([event["id"] for event in self.events("deoptimized")],
                         [event["id"] for event in compiled])

    def test_a_misspelt_pass_is_refused(self) -> None:
        refused = subprocess.run([BUILD / "bin/jkiln", "-XX:SkipPasses=placePolls,hoist", "-version"],
                                 capture_output=True, encoding="utf-8", timeout=300)
        self.assertEqual(refused.returncode, 1)
        self.assertRegex(refused.stdout + refused.stderr, "'hoist' is no pass .*hoistFromLoops")

    def test_a_survey_tells_two_calls_of_one_method_apart(self) -> None:
        self.run_vm("pickTwice", 3000, 3 * 3000 + 5, "-Xbatch", "-XX:Tiers=quick,llvm",
                    "-XX:Policy=threshold,calls=1000,survey=on")
        self.assertEqual([(event["tier"], event.get("surveying")) for event in self.events("compiled")[1:]],
                         [("quick", True), ("llvm", None)])
        self.assertEqual([event["reason"] for event in self.events("deoptimized")], ["context-guess"])

    def test_blackholes_are_announced_as_jmh_expects(self) -> None:
        for options, is_announced in (((), True), (("-XX:CompileCommand=quiet",), False)):
            command = [str(BUILD / "bin/jkiln"), *options, "-XX:CompileCommand=blackhole,a/B.c", "-version"]
            output = subprocess.check_output(command, stderr=subprocess.STDOUT, encoding="utf-8")
            self.assertIn("Server VM for OpenJDK", output)
            self.assertEqual("CompileCommand" in output, is_announced)

    def test_commands_decide_what_is_inlined(self) -> None:
        reasons = {"quiet": "trivial", "inline,Tiering::late": "forced",
                   "dontinline,Tiering::late": "forbidden", "exclude,Tiering::late": "forbidden"}
        for command, reason in reasons.items():
            with self.subTest(command):
                option = f"-XX:CompileCommand={command}"
                self.run_vm("choose", 2000, sum(range(100, 2000)), *BY_COUNTS, option)
                self.assertEqual(self.events("inlined")[-1]["calls"][0]["reason"], reason)

    def test_a_loop_over_an_array_that_turns_out_long_gets_its_polls(self) -> None:
        self.run_vm("walk", 1100, 1097 * 10 + 3 * 5_000_000, *BY_COUNTS)
        self.assertEqual([event["reason"] for event in self.events("deoptimized")].count("long-loop"), 1)

    def test_llvm_does_not_run_out_of_registers_for_a_large_state(self) -> None:
        self.run_vm("crowded", 1, 26, "-Xcomp", "-XX:Tiers=llvm",
                    "-XX:CompileCommand=dontinline,Tiering::manyArguments")
        self.assertEqual((self.events("refused"), len(self.events("compiled"))), ([], 1))

    def test_code_outlasts_a_few_failed_guesses(self) -> None:
        self.run_vm("length", 20, 20, "-Xcomp")
        self.assertEqual((len(self.events("deoptimized")), len(self.events("invalidated"))), (20, 0))

    def test_a_guess_that_keeps_failing_is_given_up(self) -> None:
        self.run_vm("length", 500, 500, "-Xcomp")
        self.assertEqual((len(self.events("deoptimized")), len(self.events("compiled"))), (21, 2))


if __name__ == "__main__":
    unittest.main()
