"""What the tests of jkiln-lab share. JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK."""

import functools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
CLASSES = BUILD / "tests/lab-classes"
PROGRAM = ("-cp", str(CLASSES), "Subject")
# Makes a run's compilations the same each time.
EXACT = ("-Xbatch", "-XX:Policy=threshold", "-XX:CompileOnly=Subject", "-XX:CodeStore=off")

HOSTILE_NAME = '=1+1::</script><img src=x onerror="document.title=1">,"<init>"()V'
HOSTILE_EVENTS: list[dict[str, object]] = [
    {"event": "started", "ms": 0, "format": 1},
    {"event": "configured", "ms": 0, "policy": "threshold", "quick": True, "llvm": True, "processors": 2},
    {"event": "compiled", "ms": 1, "method": HOSTILE_NAME, "tier": "llvm", "id": 1, "cpuMicros": 90_000},
    {"event": "sampled", "ms": 2, "method": HOSTILE_NAME, "tier": "llvm", "id": 1, "micros": 4000},
    {"event": "sampled", "ms": 3, "method": "Plain::slow()V", "tier": "interpreter", "micros": 500_000},
    {"event": "ended", "ms": 600},
]


@functools.cache
def recorded_log() -> Path:
    """Also compiles the classes."""
    sources = Path(__file__).parent.glob("*.java")
    subprocess.run([JDK / "bin/javac", "-g", "-parameters", "-d", CLASSES, *sources], check=True)
    log = CLASSES / "subject.jsonl"
    subprocess.run([BUILD / "bin/jkiln", *EXACT, f"-XX:EventLog={log}", *PROGRAM], check=True,
                   capture_output=True)
    return log


class LabTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log = recorded_log()

    def lab(self, *arguments: str | Path, status: int = 0) -> "subprocess.CompletedProcess[str]":
        result = subprocess.run([BUILD / "bin/jkiln-lab", *arguments], cwd=self.folder, capture_output=True,
                                encoding="utf-8", timeout=600)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def error(self, *arguments: str | Path) -> str:
        return self.lab(*arguments, status=1).stderr

    def rows(self, command: str, *arguments: str | Path) -> Any:
        return json.loads(self.lab(command, "--json", *arguments).stdout)

    def write_hostile_log(self) -> Path:
        path = self.folder / "hostile.jsonl"
        path.write_text("".join(json.dumps(event) + "\n" for event in HOSTILE_EVENTS))
        return path
