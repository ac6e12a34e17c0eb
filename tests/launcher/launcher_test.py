"""The `jkiln` command as users type it: its options, its messages, and the files that they hand to it.

JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import unittest
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
JKILN = BUILD / "bin/jkiln"
CLASSES = BUILD / "tests/launcher-classes"
TIMEOUT_SECONDS = 120

Word = str | Path


def setUpModule() -> None:
    subprocess.run([JDK / "bin/javac", "-d", CLASSES, HERE / "Probe.java"], check=True)


class LauncherCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {"JAVA_HOME": str(JDK), "HOME": str(self.folder), "TMPDIR": str(self.folder),
                            "LC_ALL": "C.UTF-8", "PATH": os.defpath}

    def run_command(self, *command: Word) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True,
                              encoding="utf-8", timeout=TIMEOUT_SECONDS)

    def output_of(self, *command: Word) -> str:
        result = self.run_command(*command)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def assert_answers(self, arguments: list[Word], *lines: str) -> None:
        """Probe, run with these arguments, says that it is on jkiln and then prints these lines."""
        self.assertEqual(self.output_of(JKILN, *arguments).splitlines(), ["jkiln", *lines])

    def assert_fails(self, arguments: list[Word], *messages: str) -> None:
        result = self.run_command(JKILN, *arguments)
        self.assertEqual(result.returncode, 1, result.stderr)
        for message in messages:
            self.assertIn(message, result.stdout + result.stderr)

    def write(self, name: str, contents: bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        return path

    def make_jar(self, name: str = "probe.jar", entries: dict[str, bytes] | None = None, manifest: str = "",
                 compression: int = zipfile.ZIP_DEFLATED) -> Path:
        with zipfile.ZipFile(self.write(name, b""), "w", compression) as jar:
            jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\nMain-Class: Probe\n{manifest}\n")
            for entry, contents in {"Probe.class": probe_bytes(), **(entries or {})}.items():
                jar.writestr(entry, contents)
        return self.folder / name


def probe_bytes() -> bytes:
    return (CLASSES / "Probe.class").read_bytes()


def probe(*arguments: str) -> list[Word]:
    return ["-cp", CLASSES, "Probe", *arguments]


class FindingTheJdk(LauncherCase):
    def test_java_on_the_path(self) -> None:
        self.environment.update(JAVA_HOME="", PATH=f"/missing:{JDK}/bin")
        self.assert_answers(probe())

    def test_no_jdk(self) -> None:
        self.environment.update(JAVA_HOME="", PATH=str(self.folder))
        self.assert_fails(probe(), "no JDK found")

    def test_java_home_that_is_no_jdk(self) -> None:
        self.environment["JAVA_HOME"] = str(self.folder)
        self.assert_fails(probe(), f"JAVA_HOME: {self.folder} is not a JDK")

    def install(self, prefix: Path) -> Path:
        self.output_of(shutil.which("cmake") or "cmake", "--install", BUILD, "--prefix", prefix)
        return prefix / "bin/jkiln"

    def make_other_jdk(self) -> Path:
        other = self.folder / "other jdk"
        other.mkdir()
        for entry in JDK.iterdir():
            (other / entry.name).symlink_to(entry)
        self.environment["JAVA_HOME"] = str(other)
        return other

    def test_unsupported_release(self) -> None:
        release = self.make_other_jdk() / "release"
        release.unlink()
        release.write_text('JAVA_VERSION="11.0.2"\n')
        self.assert_fails(probe(), "needs JDK 17", "is JDK 11")

    def test_another_jdk_gets_a_home_in_the_cache(self) -> None:
        self.make_other_jdk()
        jkiln = self.install(self.folder / "installed")
        self.assertTrue(self.output_of(jkiln, "--print-home").startswith(f"{self.folder}/.cache/jkiln/"))
        self.assertEqual(self.output_of(jkiln, *probe()), "jkiln\n")

    def test_unusable_cache_gives_way_to_a_private_folder(self) -> None:
        self.make_other_jdk()
        self.write(".cache", b"")
        jkiln = self.install(self.folder / "installed")
        home = Path(self.output_of(jkiln, "--print-home").strip())
        self.assertEqual((home.parents[1], home.parent.stat().st_mode & 0o777), (self.folder, 0o700))
        self.assertEqual(self.output_of(jkiln, *probe()), "jkiln\n")

    @unittest.skipIf("JKILN_ASAN" in os.environ, "only the launcher preloads the sanitizer")
    def test_printed_home_serves_as_java_home(self) -> None:
        home = self.environment["JAVA_HOME"] = self.output_of(JKILN, "--print-home").strip()
        self.assertEqual(self.output_of(f"{home}/bin/java", *probe()), "jkiln\n")
        self.assert_answers(probe("property", "java.home"), home)

    def test_installation_can_move(self) -> None:
        self.install(self.folder / "first")
        moved = (self.folder / "first").rename(self.folder / "sécond place")
        self.assertEqual(self.output_of(moved / "bin/jkiln", *probe("property", "java.home")),
                         f"jkiln\n{moved}/lib/jkiln/home\n")


class CommandLine(LauncherCase):
    def test_version(self) -> None:
        self.assertIn("jkiln", self.run_command(JKILN, "-version").stderr)

    def test_neither_an_option_nor_a_child_reaches_hotspot(self) -> None:
        self.assert_answers(["-server", *probe("child")], "jkiln")
        self.assert_answers(["-client", *probe()])

    def test_arguments_arrive_unchanged(self) -> None:
        self.assert_answers(probe("arguments", "a b", "", "é", "--help"), "[a b, , é, --help]")

    def test_argument_file(self) -> None:
        self.write("arguments", f'# comment\r\n-Dword="a b"\r\n-cp "{CLASSES}"\r\nProbe\r\n'.encode())
        self.assert_answers(["@arguments", "property", "word"], "a b")

    def test_options_from_the_environment(self) -> None:
        self.environment["JAVA_TOOL_OPTIONS"] = "-XX:ActiveProcessorCount=5"
        result = self.run_command(JKILN, *probe("processors"))
        self.assertEqual(result.stdout, "jkiln\n5\n")
        self.assertEqual(result.stderr, "Picked up JAVA_TOOL_OPTIONS: -XX:ActiveProcessorCount=5\n")

    def test_assertions(self) -> None:
        self.assert_answers(probe("assertions"), "false")
        self.assert_answers(["-ea", *probe("assertions")], "true")

    def test_source_file(self) -> None:
        self.assert_answers([HERE / "Probe.java", "arguments", "x"], "[x]")

    def test_bad_options(self) -> None:
        self.assert_fails(["-Xodd", *probe()], "Unrecognized option: -Xodd", "Could not create the Java")
        self.assert_fails(["-Xmxlots", *probe()], "Invalid maximum heap size: -Xmxlots")
        self.assert_fails(["-XX:EventLog=missing/log", *probe()], "missing/log")

    def test_modules(self) -> None:
        self.write("source/module-info.java", b"module app {}")
        self.write("source/Main.java", b"""package app;
            public class Main {
                public static void main(String[] args) throws Exception {
                    var field = String.class.getDeclaredField("value");
                    System.out.println(Main.class.getModule() + " " + field.trySetAccessible());
                }
            }""")
        self.output_of(JDK / "bin/javac", "-d", "modules/app", *self.folder.glob("source/*"))
        launch = ["-p", "modules", "-m", "app/app.Main"]
        self.assertEqual(self.output_of(JKILN, *launch), "module app false\n")
        self.assertEqual(self.output_of(JKILN, "--add-opens", "java.base/java.lang=app", *launch),
                         "module app true\n")
        self.assert_fails(["--add-modules", "absent", *launch], "Module absent not found")

    def test_flags_are_printed(self) -> None:
        output = self.output_of(JKILN, "-Xmx64m", "-XX:+PrintFlagsFinal", "-version")
        self.assertRegex(output, r"size_t MaxHeapSize += 67108864 .*command line")

    def test_actions_when_the_heap_is_exhausted(self) -> None:
        result = self.run_command(JKILN, "-Xmx16m", "-XX:OnOutOfMemoryError=echo %p > told",
                                  "-XX:+ExitOnOutOfMemoryError", *probe("exhaust"))
        self.assertEqual(result.returncode, 3)
        self.assertIn(f"\npid {(self.folder / 'told').read_text()}", result.stdout)

    def test_a_property_starts_the_management_agent(self) -> None:
        """It is given a file that is missing, so that it opens no port."""
        self.assert_fails(["-Dcom.sun.management.config.file=absent", *probe()], "Config file not found")

    def test_event_log_survives_a_halt(self) -> None:
        self.assertEqual(self.run_command(JKILN, "-XX:EventLog=log-%p", *probe("halt")).returncode, 7)
        [log] = self.folder.glob("log-*")
        events = [json.loads(line) for line in log.read_text().splitlines()]
        self.assertEqual(log.name, f"log-{events[0]['pid']}")
        self.assertIn(("loaded", "Probe"), [(event["event"], event.get("class")) for event in events])

    def test_manual_lists_every_option(self) -> None:
        manual = (HERE.parents[1] / "docs/options.md").read_text().replace("\\|", "|")
        options = re.findall(r"^  (-\S+)", self.output_of(JKILN, "--help-vm"), re.MULTILINE)
        self.assertIn("-Xint", options)
        self.assertEqual([option for option in options if f"`{option}`" not in manual], [])


class BadInput(LauncherCase):
    def test_missing_class_or_jar(self) -> None:
        self.assert_fails(["Absent"], "Could not find or load main class Absent")
        self.assert_fails(["-jar", "absent.jar"], "Unable to access jarfile absent.jar")

    def test_damaged_classes(self) -> None:
        whole = probe_bytes()
        for contents, error in [(b"", "ClassFormatError"), (b"not a class file", "ClassFormatError"),
                                (whole[:len(whole) // 2], "Truncated class file"),
                                (whole[:7] + bytes([99]) + whole[8:], "class file version 99.0")]:
            with self.subTest(error=error, size=len(contents)):
                self.write("Probe.class", contents)
                self.assert_fails(["Probe"], "Probe", error)

    def test_class_in_a_file_of_another_name(self) -> None:
        self.write("Other.class", probe_bytes())
        self.assert_fails(["Other"], "NoClassDefFoundError", "wrong name")

    def test_truncated_class_in_a_jar(self) -> None:
        jar = self.make_jar(entries={"Probe.class": probe_bytes()[:-9]})
        self.assert_fails(["-jar", jar], "ClassFormatError: Truncated class file", "Probe.class", "probe.jar")

    def test_damaged_entry_of_a_jar(self) -> None:
        contents = bytearray(self.make_jar().read_bytes())
        start = contents.index(b"Probe.class") + len("Probe.class")
        contents[start:start + 30] = b"\xff" * 30
        self.write("bad.jar", bytes(contents))
        self.assert_fails(["-jar", "bad.jar"], "ClassNotFoundException: Probe")
        self.assert_fails(["-Xbootclasspath/a:bad.jar", "Probe"], "bad.jar: entry Probe.class is damaged")

    def test_truncated_jar(self) -> None:
        self.write("cut.jar", self.make_jar().read_bytes()[:-30])
        self.assert_fails(["-jar", "cut.jar"], "Invalid or corrupt jarfile cut.jar")


class Jars(LauncherCase):
    def assert_runs(self, jar: Path) -> None:
        """Both readers of jars are tried: the library's, and the boot loader's."""
        self.assert_answers(["-jar", jar])
        self.assert_answers([f"-Xbootclasspath/a:{jar}", "Probe"])

    def test_stored(self) -> None:
        self.assert_runs(self.make_jar(compression=zipfile.ZIP_STORED))

    def test_zip64(self) -> None:
        self.assert_runs(self.make_jar(entries={str(index): b"" for index in range(1 << 16)},
                                       compression=zipfile.ZIP_STORED))

    def test_script_in_front(self) -> None:
        script = b'#!/bin/sh\nexec java -jar "$0"\n'
        self.assert_runs(self.write("script.jar", script + self.make_jar().read_bytes()))

    def test_odd_path(self) -> None:
        self.assert_runs(self.make_jar("föl der/100% 日本.jar"))

    def test_multi_release(self) -> None:
        entries = {"word": b"base", "META-INF/versions/17/word": b"17", "META-INF/versions/99/word": b"99"}
        jar = self.make_jar(entries=entries, manifest="Multi-Release: true\n")
        self.assert_answers(["-jar", jar, "resource", "word"], "17")

    def test_nested(self) -> None:
        jar = self.make_jar("outer.jar", {"inner.jar": self.make_jar().read_bytes()})
        self.assert_answers(["-jar", jar, "nested", "inner.jar"], "jkiln")

    def test_signed(self) -> None:
        jar = self.make_jar()
        store = ["-keystore", "keys", "-storepass", "for-this-test"]
        self.output_of(JDK / "bin/keytool", "-genkeypair", "-keyalg", "RSA", "-dname", "CN=Test", *store)
        self.output_of(JDK / "bin/jarsigner", *store, jar, "mykey")
        self.assert_answers(["-jar", jar, "signers"], "1")

    def test_empty_missing_and_wildcard_entries(self) -> None:
        self.make_jar("lib/probe.jar")
        self.assert_answers(["-cp", ":absent.jar::absent/*:lib/*", "Probe"])


class ProcessCase(LauncherCase):
    @contextmanager
    def ready_probe(self, command: str) -> Iterator[tuple["subprocess.Popen[str]", IO[str]]]:
        with subprocess.Popen([JKILN, *probe(command)], env=self.environment, stdout=subprocess.PIPE,
                              encoding="utf-8", preexec_fn=restore_signals) as process:
            watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
            watchdog.start()
            try:
                assert process.stdout is not None
                self.assertIn("ready\n", process.stdout)
                yield process, process.stdout
            finally:
                watchdog.cancel()
                process.kill()


class Signals(ProcessCase):
    def test_termination_runs_the_hooks(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            with self.subTest(signal=number), self.ready_probe("hook") as (process, output):
                process.send_signal(number)
                self.assertEqual((output.read(), process.wait()), ("hook ran\n", 128 + number))

    def test_quit_prints_threads_locks_and_deadlocks(self) -> None:
        with self.ready_probe("deadlock") as (process, output):
            process.send_signal(signal.SIGQUIT)
            dump = ""
            for line in output:
                dump += line
                if line.startswith("Found 1 deadlock"):
                    break
        self.assertRegex(dump, r'"main".*\n.*BLOCKED.*\n\tat Probe.deadlock\(Probe.java:\d+\)\n\t- waiting')
        self.assertIn("\t- locked <", dump)
        self.assertIn('which is held by "other"', dump)


class Attaching(ProcessCase):
    def test_tools_reach_a_running_program(self) -> None:
        with self.ready_probe("deadlock") as (process, _):
            pid = str(process.pid)
            socket = Path(f"/tmp/.java_pid{pid}")
            self.assertFalse(socket.exists())
            self.assertIn("Found 1 deadlock", self.output_of(JDK / "bin/jstack", pid))
            self.assertEqual(socket.stat().st_mode & 0o777, 0o600)
            self.assertRegex(self.output_of(JDK / "bin/jcmd", pid, "GC.class_histogram"),
                             r"\d+ +\d+ +java.lang.String \(java.base@")
            refusal = self.run_command(JDK / "bin/jcmd", pid, "VM.events")
            self.assertIn("jkiln does not implement VM.events", refusal.stderr)
            process.terminate()
            process.wait()
            self.assertFalse(socket.exists())


def restore_signals() -> None:
    """A shell makes its background jobs ignore SIGINT, and a JVM leaves an ignored signal alone."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


if __name__ == "__main__":
    unittest.main()
