"""The Flight Recorder, as the JDK's `jfr` and `jdk.jfr.consumer` read it."""

import json
import re
import time
import unittest
from pathlib import Path
from typing import Any

from operations_support import HERE, RELEASE, TIMEOUT_SECONDS, OperationsCase

Values = dict[str, Any]


def frames_of(event: Values) -> list[tuple[str, str]]:
    return [(frame["method"]["name"], frame["type"]) for frame in event["stackTrace"]["frames"]]


def line_of(source: Path, text: str) -> int:
    return next(number for number, line in enumerate(source.read_text().splitlines(), 1) if text in line)


class RecorderCase(OperationsCase):
    def events(self, names: str = "*") -> dict[str, list[Values]]:
        found: dict[str, list[Values]] = {}
        printed = self.tool("jfr", "print", "--json", "--events", names, "r.jfr")
        for event in json.loads(printed)["recording"]["events"]:
            found.setdefault(event["type"].removeprefix("jdk."), []).append(event["values"])
        return found

    def the_one(self, events: list[Values], field: str, name: str) -> Values:
        """The only event with that class in that field."""
        matching = [each for each in events if each[field] and each[field]["name"] == name]
        self.assertEqual(len(matching), 1, events)
        return matching[0]


class FromTheCommandLine(RecorderCase):
    def test_the_events_of_the_vm(self) -> None:
        more = "jdk.ClassLoad#enabled=true,jdk.JavaExceptionThrow#enabled=true,jdk.Compilation#threshold=0ms"
        output = self.jkiln(f"-XX:StartFlightRecording=filename=r.jfr,{more}", "Recorded", "everything")
        self.assertIn("[jfr,startup] Started recording 1", output)
        events = self.events("Java*,Thread*,ClassLoad,Garbage*,GCHeapSummary,Order,Object*,Compilation,JVM*")

        enter = self.the_one(events["JavaMonitorEnter"], "monitorClass", "Recorded$Gate")
        self.assertEqual((enter["eventThread"]["javaName"], enter["previousOwner"]["javaName"]),
                         ("main", "holder"))
        self.assertEqual(frames_of(enter)[0][0], "stall")
        wait = self.the_one(events["JavaMonitorWait"], "monitorClass", "Recorded$Gate")
        self.assertEqual((wait["timeout"], wait["timedOut"]), ("PT0.04S", True))
        park = self.the_one(events["ThreadPark"], "parkedClass", "Recorded$Gate")
        self.assertEqual(park["timeout"], "PT0.05S")
        sleep = next(each for each in events["ThreadSleep"] if each["time"] == "PT0.04S")
        self.assertEqual(frames_of(sleep)[0][0], {17: "sleep", 21: "afterSleep", 25: "stall"}[RELEASE])
        self.assertIn(("holder", "main"), [(each["thread"]["javaName"], each["parentThread"]["javaName"])
                                           for each in events["ThreadStart"] if each["parentThread"]])
        self.assertIn("holder", [each["thread"]["javaName"] for each in events["ThreadEnd"]])

        loaded = self.the_one(events["ClassLoad"], "loadedClass", "Recorded$Gate")
        self.assertEqual(loaded["definingClassLoader"]["name"], "app")
        self.the_one(events["JavaExceptionThrow"], "thrownClass", "java/lang/ArrayIndexOutOfBoundsException")
        full = next(each for each in events["GarbageCollection"] if each["cause"] == "System.gc()")
        self.assertEqual([each["when"] for each in events["GCHeapSummary"] if each["gcId"] == full["gcId"]],
                         ["Before GC", "After GC"])
        samples = [each for each in events["ObjectAllocationSample"] if each["stackTrace"]]
        self.assertIn(("[I", "everything"),
                      [(each["objectClass"]["name"], frames_of(each)[0][0]) for each in samples])
        self.assertTrue(any(each["succeded"] and each["codeSize"] > 0 for each in events["Compilation"]))
        self.assertEqual(events["JVMInformation"][0]["javaArguments"], "Recorded everything")
        self.assertEqual([each["number"] for each in events["shop.Order"]], [1])

    def test_periodic_and_dynamic_events_and_an_allocation_that_fails(self) -> None:
        recording = "-XX:StartFlightRecording=filename=r.jfr,jdk.ObjectAllocationSample#throttle=off"
        self.jkiln("-Xmx64m", recording, "Recorded", "unusual")
        events = self.events("Stock,Made,ObjectAllocationSample")
        self.assertIn("shop.Stock", events)
        self.assertEqual([each["text"] for each in events["shop.Made"]], ["by hand"])
        weights = [each["weight"] for each in events["ObjectAllocationSample"]]
        self.assertTrue(0 <= min(weights) and max(weights) < 64 << 20, weights)

    @unittest.skipIf(RELEASE < 21, "it has no virtual threads")
    def test_virtual_threads_and_their_pinning(self) -> None:
        self.jkiln("-XX:StartFlightRecording=filename=r.jfr", "Recorded", "virtual")
        events = self.events("Order,VirtualThreadPinned")
        writer = events["shop.Order"][0]["eventThread"]
        self.assertTrue(writer["virtual"])
        self.assertEqual([each["eventThread"]["javaThreadId"] for each in events["VirtualThreadPinned"]],
                         [writer["javaThreadId"]])

    def test_a_wrong_parameter_is_named(self) -> None:
        result = self.run_command(*self.command_for("-XX:StartFlightRecording=duration=soon", "Hoarder"))
        self.assertEqual(result.returncode, 1)
        self.assertIn("soon", result.stdout + result.stderr)

    def test_manual_lists_every_event(self) -> None:
        folder = HERE / "../../runtime/services/recorder"
        sources = "".join(path.read_text() for path in folder.glob("*.cpp"))
        listed = re.findall(r"`(\w+)`", (HERE / "../../docs/diagnosis.md").read_text())
        self.assertEqual(set(re.findall(r'"jdk\.([A-Z]\w+)"', sources)) - set(listed), set())


class FromTheProgram(RecorderCase):
    def test_no_event_is_lost_or_torn_as_chunks_turn(self) -> None:
        self.assertEqual(self.jkiln("Recorded", "turns"), f"200000 {sum(range(200_000))}\n")

    def test_memory_keeps_the_newest_events(self) -> None:
        self.assertEqual(self.jkiln("-XX:FlightRecorderOptions=memorysize=1m", "Recorded", "memory"),
                         "last 299999\nbounded true\n")

    def test_a_stream_delivers_while_it_records(self) -> None:
        self.assertCountEqual(self.jkiln("Recorded", "stream").split(),
                              ["shop.Order", "jdk.GarbageCollection", "jdk.CPULoad"])


class FromJcmd(RecorderCase):
    def wait_for_sample(self, pid: str, kind: str) -> Values:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            self.tool("jcmd", pid, "JFR.dump", "name=mine", f"filename={self.folder}/r.jfr")
            for sample in self.events("ExecutionSample").get("ExecutionSample", []):
                if frames_of(sample)[0] == ("digest", kind):
                    return sample
        self.fail(f"no sample of digest as {kind}")

    def test_samples_name_inlined_methods_and_their_lines(self) -> None:
        source = HERE / "../../examples/TroubledService.java"
        for option, kind in (("-Xmixed", "Inlined"), ("-Xint", "Interpreted")):
            with self.subTest(option), self.service(option) as pid:
                self.assertIn("Started recording", self.tool("jcmd", pid, "JFR.start", "name=mine"))
                sample = self.wait_for_sample(pid, kind)
                self.assertEqual([frame["lineNumber"] for frame in sample["stackTrace"]["frames"][:2]],
                                 [line_of(source, "state * 31"), line_of(source, "= digest(")])
                self.assertEqual(sample["sampledThread"]["javaName"], "server")
                self.assertIn("(running)", self.tool("jcmd", pid, "JFR.check"))
                self.assertIn("Stopped recording", self.tool("jcmd", pid, "JFR.stop", "name=mine"))


if __name__ == "__main__":
    unittest.main()
