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
SOURCES = Path(__file__).resolve().parent
CLASSES = BUILD / "tests/lab-classes"
PROGRAM = ("-cp", str(CLASSES), "Subject")
# Makes a run's compilations the same each time.
EXACT = ("-Xbatch", "-XX:Policy=threshold", "-XX:CompileOnly=Subject", "-XX:CodeStore=off")

Event = dict[str, object]

HOSTILE_NAME = '=1+1::</script><img src=x onerror="document.title=1">,"<init>"()V'
HEADER: list[Event] = [
    {"event": "started", "ms": 0, "format": 1},
    {"event": "configured", "ms": 0, "policy": "threshold", "quick": True, "llvm": True, "processors": 2},
]
HOSTILE_EVENTS: list[Event] = [
    *HEADER,
    {"event": "compiled", "ms": 1, "method": HOSTILE_NAME, "tier": "llvm", "id": 1, "cpuMicros": 90_000},
    {"event": "sampled", "ms": 2, "method": HOSTILE_NAME, "tier": "llvm", "id": 1, "micros": 4000},
    {"event": "sampled", "ms": 3, "method": "Plain::slow()V", "tier": "interpreter", "micros": 500_000},
    {"event": "ended", "ms": 600},
]


def samples(count: int, method: str, tier: str, **fields: object) -> list[Event]:
    return [{"event": "sampled", "ms": 50, "method": method, "tier": tier, "micros": 4000, **fields}] * count


def troubled_run() -> list[Event]:
    """A method for each kind of trouble. As in the first release, its samples have no stacks."""
    flapping, refused, stale = "a.Flapping::run()V", "a.Refused::run()V", "a.Stale::run()V"
    events: list[Event] = [*HEADER, {"event": "store", "ms": 0, "path": "code.db"}]
    for number in range(1, 4):
        code: Event = {"method": flapping, "id": number, "ms": 10 * number}
        failure: Event = {"event": "deoptimized", **code, "reason": "class-guess", "at": flapping,
                          "bci": number, "found": "a.Square", "seen": "a.Circle"}
        events.append({"event": "compiled", **code, "tier": "llvm", "cpuMicros": 30e3, "cacheUsedBytes": 9e6})
        events += [failure] * 25
        events.append({"event": "invalidated", **code, "reason": "class-guess"})
    mixed: Event = {"event": "compiled", "ms": 1, "method": "a.Mixed::run()V", "cpuMicros": 50_000}
    return [
        *events,
        *samples(100, flapping, "interpreter"),
        {"event": "refused", "ms": 5, "method": refused, "tier": "llvm", "reason": "too large"},
        *samples(50, refused, "interpreter"),
        {"event": "declined", "ms": 5, "method": stale, "tier": "llvm", "reason": "changed-class",
         "subject": "a.Helper"},
        *samples(20, stale, "interpreter"),
        {"event": "decided", "ms": 6, "method": "java.util.HashMap::getNode(Ljava/lang/Object;)V",
         "action": "wait", "reason": "counts", "value": 0.3, "limit": 1, "calls": 300, "bytecodeBytes": 150,
         "llvmQueue": 40},
        *samples(2, "a.Io::read([BI)I", "native"),
        *samples(1, "a.Io::read(Ljava/nio/ByteBuffer;)I", "interpreter"),
        *samples(1, "b.Io::read(Ljava/nio/ByteBuffer;)I", "interpreter"),
        {**mixed, "tier": "quick", "id": 10},
        {**mixed, "tier": "llvm", "id": 11, "osrBci": 4},
        *samples(30, "a.Mixed::run()V", "llvm", id=11),
        {"event": "restored", "ms": 2, "method": "a.Kept::run()V", "tier": "llvm", "id": 12,
         "micros": 70_000},
        {"event": "ended", "ms": 900},
    ]


@functools.cache
def recorded_log() -> Path:
    """Also compiles the classes."""
    sources = SOURCES.glob("*.java")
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

    def write_log(self, name: str, events: list[Event]) -> Path:
        path = self.folder / name
        path.write_text("".join(json.dumps(event) + "\n" for event in events))
        return path

    def write_hostile_log(self) -> Path:
        return self.write_log("hostile.jsonl", HOSTILE_EVENTS)

    def record(self, main_class: str, *options: str, log: str = "log") -> str:
        subprocess.run([BUILD / "bin/jkiln", "-XX:CodeStore=off", *options, f"-XX:EventLog={log}",
                        "-cp", CLASSES, main_class], cwd=self.folder, check=True, capture_output=True)
        return log
