"""Running one case in one tier."""

import contextlib
import difflib
import os
import resource
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from cases import Case

# These would change what a VM does or prints.
UNWANTED_VARIABLES = ("CLASSPATH", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS")
# The script that a cross build runs in place of jkiln, and how much longer a case may take under it.
EMULATED = "emulated-jkiln"
EMULATOR_SLOWNESS = 15
RUNS_THAT_FILL_A_STORE = 3


def jkiln_in(build: Path) -> Path:
    emulated = build / "bin" / EMULATED
    return emulated if emulated.exists() else build / "bin/jkiln"


@dataclass(frozen=True)
class Tier:
    name: str
    options: tuple[str, ...] = ()
    slowness: int = 2  # The cases' time limits suit HotSpot on an idle machine.
    jdk: Path | None = None  # In place of the one that compiled the cases.
    uses_aot_cache: bool = False
    keeps_store: bool = False  # All runs of a case share one, which others have filled.


TIERS = {tier.name: tier for tier in [
    Tier("mixed"),
    Tier("stored", keeps_store=True),
    Tier("interpreted", ("-Xint",), slowness=10),
    Tier("quick", ("-Xcomp", "-XX:Tiers=quick"), slowness=5),
    Tier("compiled", ("-Xcomp", "-XX:Tiers=llvm"), slowness=20),
    Tier("stressed", ("-XX:Stress=gc,deopt",), slowness=20),
    Tier("marking", ("-XX:Stress=marking",), slowness=20),
    Tier("hotspot"),
    Tier("hotspot-aot", uses_aot_cache=True),
    Tier("hotspot-c1", ("-XX:TieredStopAtLevel=1",)),
    Tier("hotspot-interpreted", ("-Xint",), slowness=20),
]}


@dataclass
class Outcome:
    status: int | None  # None if the time ran out.
    stdout: str
    stderr: str
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # Resident.
    resident_bytes: list[int]  # At the end of each second.

    def complaints(self, case: Case) -> list[str]:
        """How this differs from what the case expects; empty if it passed."""
        lines = []
        if self.status is None:
            lines.append(f"stopped after {self.seconds:.0f} s")
        elif self.status != case.exit_status:
            lines.append(f"exit status {self.status} instead of {case.exit_status}")
        if "jkiln: warning: the compilation of" in self.stderr:
            lines.append("a compilation was abandoned")
        if not case.expected_file.exists():
            lines.append(f"{case.expected_file.name} is missing; --record writes it")
        elif self.stdout != (expected := case.expected_file.read_bytes().decode()):
            difference = difflib.unified_diff(expected.split("\n"), self.stdout.split("\n"),
                                              "expected", "printed", n=1, lineterm="")
            lines += list(difference)[:30]
        return lines and lines + [f"stderr: {line}" for line in self.stderr.splitlines()[:30]]


def passed(case: Case, tier: Tier, outcome: Outcome) -> bool:
    complaints = outcome.complaints(case)
    if complaints:
        print("\n    ".join([f"FAIL {case.label} ({tier.name})", *complaints]), flush=True)
    return not complaints


@dataclass
class Runner:
    jkiln: Path
    jdk: Path
    extra_options: list[str]
    priming_runs: int = 0
    shared_options: list[str] = field(default_factory=list)  # For HotSpot too.
    trained: "tempfile.TemporaryDirectory[str]" = field(default_factory=tempfile.TemporaryDirectory)
    observe: Callable[[int], None] = lambda pid: None  # It is called each second.

    def run(self, case: Case, tier: Tier, arguments: tuple[str, ...] = ()) -> Outcome:
        """Runs the case in an empty folder, with a cache that only the priming runs have filled."""
        kept = Path(self.trained.name, tier.name, case.label)
        if tier.keeps_store:
            priming_runs = 0 if kept.exists() else RUNS_THAT_FILL_A_STORE
            kept.mkdir(parents=True, exist_ok=True)
            return self.run_primed(case, tier, arguments, str(kept), priming_runs)
        with tempfile.TemporaryDirectory() as cache:
            if tier.uses_aot_cache:
                kept.parent.mkdir(parents=True, exist_ok=True)
                training = replace(tier, options=(f"-XX:AOTCacheOutput={kept}", "-Xlog:disable"), slowness=10)
                outcome = None if kept.exists() else self.run_once(case, training, arguments, cache)
                if outcome and outcome.status != case.exit_status:
                    return outcome
                # In this mode HotSpot fails if it cannot use the cache.
                tier = replace(tier, options=(f"-XX:AOTCache={kept}", "-XX:AOTMode=on"))
            priming_runs = 0 if tier.name.startswith("hotspot") else self.priming_runs
            return self.run_primed(case, tier, arguments, cache, priming_runs)

    def run_primed(self, case: Case, tier: Tier, arguments: tuple[str, ...], cache: str,
                   priming_runs: int) -> Outcome:
        for _ in range(priming_runs):
            if (outcome := self.run_once(case, tier, arguments, cache)).complaints(case):
                return outcome
        return self.run_once(case, tier, arguments, cache)

    def run_once(self, case: Case, tier: Tier, arguments: tuple[str, ...], cache: str) -> Outcome:
        jdk = tier.jdk or self.jdk
        vm = [str(self.jkiln), *self.extra_options]
        if tier.name.startswith("hotspot"):
            vm = [str(jdk / "bin/java")]
        command = [*vm, *self.shared_options, *tier.options, *case.options,
                   "-cp", case.class_path, case.source.stem, *arguments]
        with tempfile.TemporaryDirectory() as scratch:
            work, stdout, stderr = (Path(scratch, name) for name in ("work", "stdout", "stderr"))
            work.mkdir()
            environment = {name: text for name, text in os.environ.items() if name not in UNWANTED_VARIABLES}
            environment.update(JAVA_HOME=str(jdk), XDG_CACHE_HOME=cache, LC_ALL="C.UTF-8", TZ="UTC")
            start = time.monotonic()
            with stdout.open("wb") as out, stderr.open("wb") as err:
                process = subprocess.Popen(command, cwd=work, env=environment, stdin=subprocess.DEVNULL,
                                           stdout=out, stderr=err, process_group=0)
            slowness = tier.slowness * (EMULATOR_SLOWNESS if self.jkiln.name == EMULATED else 1)
            status, usage, resident_bytes = wait_for(process, case.timeout_seconds * slowness, self.observe)
            return Outcome(status, stdout.read_bytes().decode(errors="replace"),
                           stderr.read_bytes().decode(errors="replace"), time.monotonic() - start,
                           usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, resident_bytes)


def wait_for(process: "subprocess.Popen[bytes]", seconds: float,
             observe: Callable[[int], None]) -> tuple[int | None, resource.struct_rusage, list[int]]:
    """The exit status, or None on a time-out, and what it used. Ends the process and all that it started."""
    descriptor = os.pidfd_open(process.pid)  # Popen.wait would poll, which blurs the timings.
    resident_bytes: list[int] = []
    try:
        while not (finished := select.select([descriptor], [], [], 1)[0]) and len(resident_bytes) < seconds:
            pages = Path(f"/proc/{process.pid}/statm").read_text().split()[1]
            resident_bytes.append(int(pages) * os.sysconf("SC_PAGE_SIZE"))
            observe(process.pid)
    finally:
        os.close(descriptor)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        _, wait_status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(wait_status)
    return process.returncode if finished else None, usage, resident_bytes
