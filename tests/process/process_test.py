"""The VM as a guest in a process: beside native code, and within the process's limits.

JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK.
"""

import json
import os
import resource
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
CLASSES = BUILD / "tests/process-classes"
NATIVES = BUILD / "tests/libprocess_natives.so"
HOME = BUILD / "lib/jkiln/home"
MIB = 2**20
# Only LLVM's code finds a null by a fault.
EARLY_LLVM = ("-Xbatch", "-XX:Tiers=llvm", "-XX:Policy=threshold,calls=500", "-XX:CompileOnly=Guest::*")


def setUpModule() -> None:
    subprocess.run([JDK / "bin/javac", "-d", CLASSES, Path(__file__).with_name("Guest.java")], check=True)


class ProcessCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.java = HOME / "bin/java"
        self.environment = {"HOME": str(self.folder), "PATH": os.defpath}
        self.limits = {resource.RLIMIT_CORE: 0}

    def run_command(self, *command: str | Path) -> "subprocess.CompletedProcess[str]":
        def apply_limits() -> None:
            for kind, limit in self.limits.items():
                resource.setrlimit(kind, (limit, limit))

        return subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True,
                              encoding="utf-8", timeout=300, preexec_fn=apply_limits)

    def run_guest(self, task: str, *options: str) -> "subprocess.CompletedProcess[str]":
        return self.run_command(self.java, *options, f"-Dnatives={NATIVES}", "-cp", CLASSES, "Guest",
                                *task.split())

    def lines_of(self, task: str, *options: str, status: int = 0) -> list[str]:
        result = self.run_guest(task, *options)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout.splitlines()


class NativeCode(ProcessCase):
    def test_a_handler_that_was_there_first_gets_its_own_faults(self) -> None:
        self.environment.update(GUEST_HANDLES_FAULTS="1", LD_PRELOAD=str(NATIVES))
        self.assertEqual(self.lines_of("faults", *EARLY_LLVM), ["caught"])

    def test_so_does_one_that_comes_later_under_libjsig(self) -> None:
        self.environment.update(GUEST_HANDLES_FAULTS="1", LD_PRELOAD=str(JDK / "lib/libjsig.so"))
        self.assertEqual(self.lines_of("faults", *EARLY_LLVM), ["caught"])

    def test_an_attached_thread_may_block_signals_and_round_in_its_own_way(self) -> None:
        self.assertEqual(self.lines_of("foreign", *EARLY_LLVM),
                         ["caught", str(1 / 3), "the thread is as it was"])

    def test_loading_a_library_does_not_change_the_rounding(self) -> None:
        self.environment["GUEST_ROUNDS_UP"] = "1"
        self.assertEqual(self.lines_of("rounding"), [str(1 / 3)])

    def test_a_thread_that_ends_leaves_its_monitors(self) -> None:
        self.assertEqual(self.lines_of("monitor"), ["entered"])

    def test_an_exit_handler_may_collect(self) -> None:
        self.assertEqual(self.lines_of("exit", "-Xmx32m", status=4), ["made 200 arrays at exit"])

    def test_a_final_field_may_be_rewritten(self) -> None:
        self.assertEqual(self.lines_of("final", *EARLY_LLVM), ["0 stale"])

    def test_checked_jni_names_each_misuse(self) -> None:
        verdicts = ["WARNING in native method: JNI call made with exception pending",
                    "FATAL ERROR in native method: Array element type mismatch in JNI",
                    "FATAL ERROR in native method: Bad global or local ref passed to JNI",
                    "FATAL ERROR in native method: Field type (static) mismatch in JNI get/set field "
                    "operations"]
        for how, verdict in enumerate(verdicts):
            result = self.run_guest("misuse", "-Xcheck:jni", f"-Dhow={how}")
            self.assertEqual(result.stdout.splitlines()[:1], [verdict])
            self.assertIn("at Guest.misuseJni(Native Method)", result.stdout)
            self.assertEqual(result.returncode == 0, verdict.startswith("WARNING"))
        self.assertEqual(self.lines_of("monitor", "-Xcheck:jni"), self.lines_of("monitor"))

    def test_a_host_may_have_taken_low_addresses(self) -> None:
        taken = [str(mib * MIB) for mib in range(100, 2048, 300)]
        result = self.run_command(BUILD / "tests/process_host", HOME / "lib/server/libjvm.so", *taken)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)


class Limits(ProcessCase):
    def test_locking_memory_locks_only_what_is_in_use(self) -> None:
        self.assertLess(int(self.lines_of("locked", "-Xmx64m")[0]), 600)

    def test_a_limit_on_addresses(self) -> None:
        self.limits[resource.RLIMIT_AS] = 3000 * MIB
        self.assertEqual(self.lines_of("threads", "-Xmx256m"), ["started"])
        self.limits[resource.RLIMIT_AS] = 1500 * MIB
        self.assertEqual(self.lines_of("rounding"), [str(1 / 3)])

    def test_a_heap_that_does_not_fit_is_refused(self) -> None:
        self.limits[resource.RLIMIT_AS] = 1500 * MIB
        self.assertIn("Could not reserve enough space", self.lines_of("rounding", "-Xmx2g", status=1)[1])
        self.limits = {resource.RLIMIT_DATA: 300 * MIB}
        self.assertIn("Could not commit", self.lines_of("rounding", "-Xms1g", status=1)[1])

    def test_a_limit_on_data_ends_the_heap_early(self) -> None:
        self.limits[resource.RLIMIT_DATA] = 400 * MIB
        self.assertEqual(self.lines_of("heap", "-Xmx8g"), ["Java heap space"] * 2)

    def test_a_limit_on_file_sizes(self) -> None:
        self.limits[resource.RLIMIT_FSIZE] = 0
        self.assertEqual(self.lines_of("rounding", "-XX:EventLog=log"), [str(1 / 3)])

    def test_the_count_of_processors_follows_the_affinity(self) -> None:
        self.assertEqual(self.lines_of(f"affinity {min(os.sched_getaffinity(0))}"), ["1"])

    def test_pages_are_touched_ahead(self) -> None:
        self.assertLess(int(self.lines_of("resident", "-Xms400m")[0]), 200)
        self.assertGreater(int(self.lines_of("resident", "-Xms400m", "-XX:+AlwaysPreTouch")[0]), 400)

    def test_full_metadata_has_the_actions_of_a_full_heap(self) -> None:
        lines = self.lines_of("classes", "-XX:MaxMetaspaceSize=16m", "-XX:OnOutOfMemoryError=echo ran",
                              "-XX:+ExitOnOutOfMemoryError", status=3)
        self.assertEqual(lines[-2:], ["ran", "Terminating due to java.lang.OutOfMemoryError: Metaspace"])

    def test_what_follows_a_crash(self) -> None:
        lines = self.lines_of("heap", "-Xmx16m", "-XX:+CrashOnOutOfMemoryError", "-XX:ErrorFile=crash-%p",
                              "-XX:OnError=grep -c SIGABRT crash-%p", "-XX:-CreateCoredumpOnCrash", status=1)
        self.assertEqual(lines[-1], "1")

    def test_a_crash_leaves_its_report_by_default(self) -> None:
        self.lines_of("heap", "-Xmx16m", "-XX:+CrashOnOutOfMemoryError", "-XX:-CreateCoredumpOnCrash",
                      status=1)
        self.assertIn("SIGABRT", next(self.folder.glob("hs_err_pid*.log")).read_text())

    def test_a_long_copy_lets_a_collection_in_and_each_says_how_long_it_waited(self) -> None:
        self.assertEqual(self.lines_of("copy", "-Xmx400m", "-XX:EventLog=log", *EARLY_LLVM),
                         ["stopped inside a copy: true"])
        events = map(json.loads, (self.folder / "log").read_text().splitlines())
        self.assertEqual({"stoppingMs" in event for event in events if event["event"] == "collected"}, {True})


class Upgrade(ProcessCase):
    def test_the_back_end_of_another_build_is_not_used(self) -> None:
        library = self.folder / "lib"
        shutil.copytree(HOME.parent, library, symlinks=True)
        back_end = library / "libjkiln-llvm.so"
        content = bytearray(back_end.read_bytes())
        content[content.index(b"\x03\0\0\0GNU\0") + 8] ^= 1  # In its build id.
        back_end.write_bytes(content)
        self.java = library / "home/bin/java"
        result = self.run_guest("final", *EARLY_LLVM)
        self.assertEqual(result.stdout, "0 stale\n")
        self.assertIn("is from another build than the running VM", result.stderr)


if __name__ == "__main__":
    unittest.main()
