"""How often hot paths take a global lock, with 256 busy threads and a VM that is sized for 32 processors.

These are counts, so they need no such machine.
JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK.
"""

import json
import os
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
CLASSES = BUILD / "tests/scaling-classes"
THREADS = 256


def setUpModule() -> None:
    subprocess.run([JDK / "bin/javac", "-d", CLASSES, Path(__file__).with_name("Crowd.java")], check=True)


def events_of(operation: str, times: int, *options: str) -> list[dict[str, Any]]:
    with tempfile.NamedTemporaryFile() as log:
        subprocess.run([BUILD / "bin/jkiln", "-XX:ActiveProcessorCount=32", "-XX:CodeStore=off",
                        f"-XX:EventLog={log.name}", *options, "-cp", CLASSES, "Crowd", operation, str(times),
                        BUILD / "tests/libscaling_natives.so"], check=True, timeout=300)
        return list(map(json.loads, log))


def acquisitions_in(events: list[dict[str, Any]]) -> Counter[str]:
    [locked] = [event for event in events if event["event"] == "locked"]
    # Without the log that tells of them, its own locks are never taken.
    rows = [row for row in locked["locks"] if row["name"] not in ("event-log", "sample-log")]
    return Counter({row["name"]: row["acquisitions"] for row in rows})


class GlobalLocks(unittest.TestCase):
    def assert_rate_below(self, limit: float, what: str, count: float, taken: Counter[str]) -> None:
        rate = taken.total() / count
        print(f"{rate:.4f} acquisitions for each of {count:.0f} {what}: {taken.most_common(3)}")
        self.assertLess(rate, limit)

    def check_operation(self, operation: str, what: str, limit: float) -> None:
        times = 4000
        idle, busy = (acquisitions_in(events_of(operation, count, "-Xint")) for count in (1, times))
        self.assert_rate_below(limit, what, THREADS * times, busy - idle)

    def test_interning(self) -> None:
        self.check_operation("intern", "interned strings", 0.005)

    def test_global_handles(self) -> None:
        self.check_operation("handles", "pairs of handles", 0.005)

    def test_inflation(self) -> None:
        self.check_operation("inflate", "inflated monitors", 0.03)

    def test_samples(self) -> None:
        options = ("-Xcomp", "-XX:CompileOnly=Crowd::spin", "-XX:Tiers=llvm")
        idle, busy = (events_of("compute", count, *options) for count in (1, 200))
        sampled_millis = sum(event["cpuMs"] for event in busy if event["event"] == "ended")
        taken = acquisitions_in(busy) - acquisitions_in(idle)
        self.assert_rate_below(0.1, "milliseconds of processor time", sampled_millis, taken)

    def test_installing(self) -> None:
        options = ("-Xcomp", "-XX:CompileOnly=Crowd$Step*::applyAsInt", "-XX:Tiers=quick")
        events = events_of("install", 4, *options)
        installs = sum(event["event"] == "compiled" for event in events)
        self.assertEqual(installs, THREADS * 4)
        # Only to take memory. The queue's lock is for asking and for taking the request.
        taken = Counter({"code-memory": acquisitions_in(events)["code-memory"]})
        self.assert_rate_below(1.5, "installs", installs, taken)


if __name__ == "__main__":
    unittest.main()
