"""The walk-through of docs/diagnosis.md, and the images that jlink and jpackage make."""

import re
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from integration_support import BUILD, HERE, JDK, TIMEOUT_SECONDS, IntegrationCase, Word

SERVICE = HERE.parents[1] / "examples/TroubledService.java"
VISUALVM_READER = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"
RELEASE = int(re.findall(r'JAVA_VERSION="(\d+)', (JDK / "release").read_text())[0])


class HeapCase(IntegrationCase):
    def read_heap_dump(self, leaked_class: str) -> str:
        return self.output_of(JDK / "bin/java", "-cp", VISUALVM_READER, HERE / "clients/LeakFinder.java",
                              self.folder / "heap.hprof", leaked_class)


class TroubledService(HeapCase):
    def setUp(self) -> None:
        super().setUp()
        self.output_of(JDK / "bin/javac", "-d", self.folder, SERVICE)
        process = self.enterContext(subprocess.Popen([self.home / "bin/java", "TroubledService"], text=True,
                                                     cwd=self.folder, env=self.environment,
                                                     stdout=subprocess.PIPE))
        self.addCleanup(process.terminate)
        assert process.stdout is not None
        self.assertIn("ready\n", process.stdout)
        self.pid = str(process.pid)
        self.assertIn(f"{self.pid} TroubledService\n", self.tool("jps"))

    def tool(self, name: str, *arguments: Word) -> str:
        return self.output_of(self.home / "bin" / name, *arguments)

    def session_count(self) -> int:
        histogram = self.tool("jcmd", self.pid, "GC.class_histogram")
        return int(re.findall(r"(\d+) +\d+ +TroubledService\$Session\n", histogram)[0])

    def test_the_leak(self) -> None:
        self.assertLess(self.session_count(), self.session_count())
        self.tool("jcmd", self.pid, "GC.heap_dump", self.folder / "heap.hprof")
        report = self.read_heap_dump("TroubledService$Session")
        self.assertIn("held by java.util.concurrent.ConcurrentHashMap\n", report)
        self.assertIn("java.lang.Thread at TroubledService.audit(TroubledService.java:", report)

    def test_the_hot_spot(self) -> None:
        self.tool("jcmd", self.pid, "JFR.start", "settings=profile")
        deadline = time.monotonic() + TIMEOUT_SECONDS
        methods: list[str] = []
        while len(methods) < 100 and time.monotonic() < deadline:
            self.tool("jcmd", self.pid, "JFR.dump", f"filename={self.folder}/r.jfr")
            samples = self.tool("jfr", "print", "--events", "ExecutionSample", "--stack-depth", "1", "r.jfr")
            methods = re.findall(r"stackTrace = \[\n *(.*)", samples)
        self.assertRegex(max(methods, key=methods.count), r"TroubledService\.digest\(long, int\) line: \d+")
        if RELEASE >= 21:
            self.assertRegex(self.tool("jfr", "view", "hot-methods", "r.jfr"), r"-\nTroubledService\.digest")
            self.assertIn("TroubledService.digest", self.tool("jcmd", self.pid, "JFR.view", "hot-methods"))

    def test_the_deadlock(self) -> None:
        report = self.tool("jstack", "-l", self.pid).partition("Found one Java-level deadlock")[2]
        self.assertCountEqual(re.findall(r'which is held by "(\w+)"', report), ["restock", "audit"])


class VirtualThreads(HeapCase):
    @unittest.skipIf(RELEASE < 21, "it has no virtual threads")
    def test_a_heap_dump_has_their_stacks(self) -> None:
        self.output_of(self.home / "bin/java", HERE / "clients/ParkedVirtualThread.java", "heap.hprof")
        report = self.read_heap_dump("ParkedVirtualThread$Secret")
        self.assertIn("held by ParkedVirtualThread$Secret\n", report)
        self.assertIn("java.lang.VirtualThread at ParkedVirtualThread.hold(", report)


@unittest.skipUnless((JDK / "jmods").is_dir(), "this JDK has no modules to link")
class LinkedImages(IntegrationCase):
    def setUp(self) -> None:
        super().setUp()
        self.output_of(JDK / "bin/javac", "-d", "classes", HERE.parent / "launcher/Probe.java")
        (self.folder / "input").mkdir()
        self.output_of(JDK / "bin/jar", "cfe", "input/probe.jar", "Probe", "-C", "classes", ".")

    def assert_stands_alone(self, image: Path) -> None:
        self.assertEqual([path for path in image.rglob("*") if not path.resolve().is_relative_to(image)], [])
        libraries = self.output_of("ldd", *image.rglob("libj[kv]*.so"))
        self.assertNotIn(str(BUILD), libraries)

    def test_jlink_with_a_store(self) -> None:
        self.output_of(self.home / "bin/jlink", "--add-modules", "java.base", "--output", "image")
        image = Path(shutil.move(self.folder / "image", self.folder / "moved"))
        self.assert_stands_alone(image)
        program: list[Word] = ["-Xbatch", "-XX:Policy=threshold,calls=1", "-jar", "input/probe.jar"]
        self.environment["JAVA_HOME"] = str(image)
        self.output_of(BUILD / "bin/jkiln-store", "build", "-o", image / "lib/server/code.db", "--", *program)
        del self.environment["JAVA_HOME"]
        self.assertEqual(self.output_of(image / "bin/java", "-XX:EventLog=events", *program), "jkiln\n")
        self.assertRegex((self.folder / "events").read_text(), r'"event":"restored".*Probe::main')

    def test_jpackage(self) -> None:
        self.output_of(self.home / "bin/jpackage", "--type", "app-image", "--name", "probe",
                       "--input", "input", "--main-jar", "probe.jar", "--add-modules", "java.base")
        self.assert_stands_alone(self.folder / "probe")
        del self.environment["JAVA_HOME"]
        self.assertEqual(self.output_of(self.folder / "probe/bin/probe"), "jkiln\n")
