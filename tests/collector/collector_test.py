"""Which collections whole programs cause, and what memory they take. Nothing here is timed.

JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK.
"""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
CLASSES = BUILD / "tests/collector-classes"


def setUpModule() -> None:
    subprocess.run([JDK / "bin/javac", "-d", CLASSES, Path(__file__).with_name("Tasks.java")], check=True)


@dataclass
class Run:
    lines: list[str]
    peak_mib: int
    events: list[dict[str, Any]]

    def pauses(self) -> list[dict[str, Any]]:
        return [event for event in self.events if event["event"] == "collected"]

    def kinds(self) -> set[str]:
        return {pause["kind"] for pause in self.pauses()}


class CollectorCase(unittest.TestCase):
    def run_task(self, task: str, *options: str) -> Run:
        with tempfile.NamedTemporaryFile() as log:
            command = [str(BUILD / "bin/jkiln"), f"-XX:EventLog={log.name}", "-XX:CodeStore=off",
                       "-XX:Tiers=quick", *options, "-cp", str(CLASSES), "Tasks", *task.split()]
            result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
            return Run(result.stdout.splitlines(), int(result.stderr), list(map(json.loads, log)))


class NoFullCollection(CollectorCase):
    def test_a_cache_that_fills_half_of_the_heap(self) -> None:
        for option in "-XX:+UseG1GC", "-XX:+UseZGC", "-XX:+UseParallelGC":
            with self.subTest(option):
                run = self.run_task("churn", "-Xmx170m", option)
                self.assertEqual(run.kinds(), {"young", "old"})
                self.assertLess(max(pause["regionsKiB"] + pause["edenKiB"] for pause in run.pauses()),
                                171 * 1024)

    def test_large_arrays(self) -> None:
        run = self.run_task("arrays", "-Xmx200m")
        self.assertEqual(run.kinds(), {"young", "old"})
        self.assertLess(run.peak_mib, 200 + 50)

    def test_classes_that_come_and_go(self) -> None:
        run = self.run_task("classes", "-XX:MaxMetaspaceSize=40m")
        self.assertEqual(run.kinds(), {"young", "old"})
        unloaded = [event for event in run.events if event["event"] == "unloaded"]
        self.assertGreater(sum("loader" in event for event in unloaded), 30_000)

    def test_an_explicit_collection_beside_the_program(self) -> None:
        self.assertCountEqual(self.run_task("explicit", "-XX:+ExplicitGCInvokesConcurrent").lines,
                              ["3", "G1 Young Generation 1", "G1 Old Generation 0", "G1 Concurrent GC 1"])


class Sizes(CollectorCase):
    def test_the_goal_bounds_eden(self) -> None:
        run = self.run_task("churn", "-Xms2g", "-Xmx2g", "-XX:MaxGCPauseMillis=2", "-XX:ParallelGCThreads=2")
        self.assertLessEqual(max(pause["edenKiB"] for pause in run.pauses()), 5 * 1024)

    def test_memory_goes_back_after_an_explicit_collection(self) -> None:
        run = self.run_task("collect", "-Xmx1g")
        self.assertEqual(run.lines, ["true"])
        self.assertNotIn("idle", {pause["cause"] for pause in run.pauses()})

    def test_memory_goes_back_when_the_program_idles(self) -> None:
        run = self.run_task("idle", "-Xmx1g")
        self.assertEqual((run.lines, run.kinds()), (["true"], {"young", "old"}))

    def test_high_addresses_and_wider_alignment(self) -> None:
        for maximum, filled_gib in ("31g", 28), ("256g", 248):
            with self.subTest(maximum):
                run = self.run_task(f"sparse {filled_gib}", f"-Xmx{maximum}", "-XX:Tiers=llvm", "-Xbatch")
                self.assertEqual(run.lines, [str(filled_gib // 4 - 1)])
                self.assertLess(run.peak_mib, 2048)


if __name__ == "__main__":
    unittest.main()
