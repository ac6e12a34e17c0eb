"""Machines that are unlike the one of the build: older processors under qemu, and real control groups."""

import os
import platform
import shlex
import sys
import unittest
from pathlib import Path

from integration_support import BUILD, CALCULATOR, HERE, JDK, IntegrationCase

CASES = HERE.parent / "java"
# Between them they reach every choice that the VM makes by the processor's features.
SENSITIVE_CASES = [CASES / f"tiers/{name}.java" for name in (
    "Intrinsics", "WideIntrinsics", "BulkIntrinsics", "ElementaryFunctions", "ManyArguments")]
SENSITIVE_CASES += [CASES / "library/DigestsAndCiphers.java", CASES / "core/FloatingArithmetic.java"]


@unittest.skipUnless(platform.machine() == "x86_64", "the models are those of x86-64")
class OlderProcessors(IntegrationCase):
    def emulator_of(self, model: str) -> list[str]:
        """The launcher would start the JDK's own outside the emulator."""
        return ["qemu-x86_64", "-cpu", f"{model},check=off", str(self.home / "bin/java")]

    def assert_runs_cases(self, model: str) -> None:
        launcher = self.folder / "bin/jkiln"
        launcher.parent.mkdir()
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join(self.emulator_of(model))} "$@"\n')
        launcher.chmod(0o755)
        self.output_of(sys.executable, HERE.parent / "runner/main.py", "--build", self.folder, "--jdk", JDK,
                       *SENSITIVE_CASES)

    def test_the_first_of_all(self) -> None:
        self.assert_runs_cases("qemu64")

    def test_x86_64_v2(self) -> None:
        self.assert_runs_cases("Nehalem")

    def test_avx_without_avx2(self) -> None:
        self.assert_runs_cases("SandyBridge")

    def test_avx2_without_avx512(self) -> None:
        self.assert_runs_cases("Haswell")

    def test_a_store_for_a_baseline_serves_the_processors_that_reach_it(self) -> None:
        self.output_of(JDK / "bin/javac", "-d", ".", CALCULATOR)
        program = ["-Xcomp", "-XX:Policy=eager", "-XX:CompileOnly=Calculator::sum", "-XX:Tiers=llvm",
                   "Calculator", "2", "3"]
        self.output_of(BUILD / "bin/jkiln-store", "build", "-o", "v3.db", "--", "-XX:Baseline=x86-64-v3",
                       *program)
        for model, event in ("Haswell", "restored"), ("Westmere", "compiled"):
            output = self.output_of(*self.emulator_of(model), "-XX:CodeStore=v3.db", "-XX:EventLog=log",
                                    *program)
            self.assertRegex(output, "sum 5 on .*jkiln")
            self.assertRegex((self.folder / "log").read_text(), f'"{event}".*Calculator::sum')


class ControlGroups(IntegrationCase):
    def limit(self, controller: str, version_1: dict[str, int], version_2: dict[str, int]) -> Path:
        """A group inside this process's own. Returns the file by which a process joins it."""
        lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
        paths = {name: path for _, names, path in lines for name in names.split(",")}
        parent, limits = ((f"{controller}{paths[controller]}", version_1) if controller in paths else
                          (paths[""].lstrip("/"), version_2))
        group = Path("/sys/fs/cgroup", parent, f"jkiln-test-{os.getpid()}-{controller}")
        try:
            group.mkdir()
            self.addCleanup(group.rmdir)
            for name, value in limits.items():
                (group / name).write_text(str(value))
        except OSError as error:
            self.skipTest(f"this machine allows no control group with a limit on {controller}: {error}")
        return group / "cgroup.procs"

    def run_within(self, members: Path, *options: str) -> list[str]:
        self.output_of(JDK / "bin/javac", "-d", ".", HERE / "machines/Limits.java")
        return self.output_of("sh", "-c", 'echo $$ > "$0" && exec "$@"', members, self.home / "bin/java",
                              *options, "Limits").splitlines()

    def test_a_full_heap_is_an_error_and_no_kill(self) -> None:
        most = 512 << 20
        members = self.limit("memory", {"memory.limit_in_bytes": most}, {"memory.max": most})
        for options, heap_mib in ((), 128), (("-XX:MaxRAMPercentage=75",), 384):
            self.assertEqual(self.run_within(members, *options)[1:], [str(heap_mib), "full"])

    def test_a_quota_counts_as_processors(self) -> None:
        members = self.limit("cpu", {"cpu.cfs_quota_us": 80_000}, {"cpu.max": 80_000})
        self.assertEqual(self.run_within(members, "-Xmx32m"), ["1", "32", "full"])
