"""Measures the collector's pauses and the memory of the process. Pauses need an idle machine."""

import argparse
import collections
import json
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from cases import ROOT, Case, SetupError, compile_cases, find_cases
from running import TIERS, Outcome, Runner, Tier, jkiln_in, passed

BENCH = ROOT / "bench/java"
SOAK_GROWTH_LIMIT = 1.1


def checked_run(runner: Runner, case: Case, tier: Tier, arguments: tuple[str, ...] = ()) -> Outcome:
    outcome = runner.run(case, replace(tier, slowness=max(tier.slowness, 10)), arguments)
    if not passed(case, tier, outcome):
        raise SetupError(f"{case.label} failed")
    return outcome


def collections_of(runner: Runner, case: Case, arguments: tuple[str, ...] = ()) -> list[dict[str, Any]]:
    with tempfile.NamedTemporaryFile() as log:
        checked_run(runner, case, Tier("mixed", (f"-XX:EventLog={log.name}",)), arguments)
        return [event for event in map(json.loads, log) if event["event"] == "collected"]


def our_pause_millis(runner: Runner, case: Case) -> float:
    return float(sum(event["pauseMs"] for event in collections_of(runner, case)))


def parallel_gc_pause_millis(runner: Runner, case: Case) -> float:
    with tempfile.TemporaryDirectory() as folder:
        checked_run(runner, case, Tier("hotspot", ("-XX:+UseParallelGC", f"-Xlog:gc:file={folder}/log")))
        return sum(map(float, re.findall(r"Pause .* ([\d.]+)ms", Path(folder, "log").read_text())))


def peak_mib_in(tier: str) -> Callable[[Runner, Case], float]:
    return lambda runner, case: checked_run(runner, case, TIERS[tier]).peak_bytes / 2**20


def compare(runner: Runner, cases: list[Case], runs: int, peer: Callable[[Runner, Case], float],
            ours: Callable[[Runner, Case], float]) -> None:
    print(f"{'':28}{'HotSpot':>10}{'jkiln':>10}", flush=True)
    ratios = []
    for case in cases:
        pairs = [(peer(runner, case), ours(runner, case)) for _ in range(runs)]
        peer_figure = statistics.median(pair[0] for pair in pairs)
        our_figure = statistics.median(pair[1] for pair in pairs)
        ratios.append(our_figure / peer_figure)
        print(f"{case.label:28}{peer_figure:10.0f}{our_figure:10.0f}{ratios[-1]:8.2f}x", flush=True)
    print(f"{'geometric mean':48}{statistics.geometric_mean(ratios):8.2f}x")


def pauses(runner: Runner, cases: list[Case], arguments: argparse.Namespace) -> bool:
    """Summed pauses in ms, beside those of HotSpot's ParallelGC."""
    compare(runner, cases, arguments.runs, parallel_gc_pause_millis, our_pause_millis)
    return True


def stalls(runner: Runner, cases: list[Case], arguments: argparse.Namespace) -> bool:
    """The longest stall and the 99.9th percentile in ms, the time in seconds and the peak memory in MiB."""
    tiers = {"G1": Tier("hotspot"), "jkiln": Tier("mixed"), "ZGC": Tier("hotspot", ("-XX:+UseZGC",)),
             "jkiln, 10 ms": Tier("mixed", ("-XX:MaxGCPauseMillis=10",))}

    def figures_of(outcome: Outcome) -> list[float]:
        stated = dict(re.findall(r"(\S+) ([\d.]+)", outcome.stderr))
        return [*(float(stated[name]) for name in ("longest-ms", "p99.9-ms", "wall-s")),
                outcome.peak_bytes / 2**20]

    for case in cases:
        runs = [[figures_of(checked_run(runner, case, tier)) for tier in tiers.values()]
                for _ in range(arguments.runs)]
        for name, rows in zip(tiers, zip(*runs)):
            medians = "".join(f"{statistics.median(column):10.1f}" for column in zip(*rows))
            print(f"{case.label:24}{name:14}{medians}", flush=True)
    return True


def peak(runner: Runner, cases: list[Case], arguments: argparse.Namespace) -> bool:
    """Peak resident memory in MiB, beside HotSpot's."""
    compare(runner, cases, arguments.runs, peak_mib_in("hotspot"), peak_mib_in("mixed"))
    return True


def part_of(start: int, name: str) -> str:
    """Of a mapping. Each of malloc's arenas starts at a multiple of its size."""
    if start < 2**40 and not name:
        return "metadata" if start < 2**31 else "heap"
    if name == "[heap]" or (not name and start % 2**26 == 0):
        return "malloc"
    return "llvm" if "llvm" in name else "modules" if name.endswith("/modules") else "other"


def parts(runner: Runner, cases: list[Case], _: argparse.Namespace) -> bool:
    """What is resident, in MiB, in the second of a run that has most."""
    names = ("heap", "metadata", "malloc", "llvm", "modules", "other")
    samples: list[collections.Counter[str]] = []

    def sample(pid: int) -> None:
        samples.append(collections.Counter())
        mapping = r"^([0-9a-f]+)-\S+(?: \S+){4} *(.*)\n(?:.*\n)*?Rss: +(\d+)"
        rows = re.findall(mapping, Path(f"/proc/{pid}/smaps").read_text(), re.MULTILINE)
        # A mapping that grows while the file is read comes more than once.
        for start, name, kib in {row[0]: row for row in rows}.values():
            samples[-1][part_of(int(start, 16), name)] += int(kib)

    print(f"{'':28}", *(f"{name:>9}" for name in names))
    for case in cases:
        samples.clear()
        checked_run(replace(runner, observe=sample), case, TIERS["mixed"])
        most = max(samples, key=collections.Counter.total)
        print(f"{case.label:28}", *(f"{most[name] // 1024:9}" for name in names), flush=True)
    return True


def young(runner: Runner, cases: list[Case], _: argparse.Namespace) -> bool:
    """Young pauses with the same survivors, beside a small and a large live heap."""
    for live_mib in (200, 2048):
        events = collections_of(runner, cases[0], (str(live_mib),))
        start = [event["cause"] for event in events].index("System.gc")
        millis = [event["pauseMs"] for event in events[start:] if event["kind"] == "young"]
        print(f"{events[start]['afterKiB'] // 1024:5} MiB live: {len(millis)} pauses, "
              f"median {statistics.median(millis):.2f} ms, least {min(millis):.2f} ms", flush=True)
    return True


def serial(runner: Runner, cases: list[Case], _: argparse.Namespace) -> bool:
    """The share of a young collection's processor time that more workers could not shorten."""
    # The first collection cannot know how many workers it will need.
    events = [event for event in collections_of(runner, cases[0])[1:] if event["kind"] == "young"]
    shares = [event["serialCpuMs"] / event["cpuMs"] for event in events]

    def median_of(key: str) -> float:
        return float(statistics.median(event[key] for event in events))

    print(f"{len(events)} collections, with {median_of('workers'):.0f} workers",
          f"and {median_of('cpuMs'):.0f} ms of work:",
          f"median {statistics.median(shares):.1%}, most {max(shares):.1%}")
    return True


def soak(runner: Runner, cases: list[Case], arguments: argparse.Namespace) -> bool:
    """Long runs side by side. Memory must stay within 10% after a third, with no full collection."""
    seconds = round(arguments.minutes * 60)

    def stays_flat(case: Case) -> bool:
        tier = Tier("mixed", (f"-Dharness.seconds={seconds}",), slowness=10 + seconds // case.timeout_seconds)
        outcome = checked_run(runner, case, tier)
        # The last samples may be of a process that is ending.
        mib = [size / 2**20 for size in outcome.resident_bytes[len(outcome.resident_bytes) // 3:-3]]
        # A cycle frees memory and the next ones take it again, so the peaks of stretches are compared.
        peaks = [max(mib[part * len(mib) // 4:(part + 1) * len(mib) // 4]) for part in range(4)]
        counts = dict(re.findall(r"^G1 (.+): (\d+)$", outcome.stderr, re.MULTILINE))
        cycles, full = counts["Concurrent GC"], counts["Old Generation"]
        is_flat = max(peaks) <= min(peaks) * SOAK_GROWTH_LIMIT and full == "0"
        iterations = outcome.stderr.count("iteration-ns")
        print(f"{'ok  ' if is_flat else 'FAIL'} {case.label}: {iterations} iterations,",
              f"{cycles} cycles, {full} full collections,",
              f"peaks of {min(peaks):.0f} to {max(peaks):.0f} MiB; by the minute:",
              *(size >> 20 for size in outcome.resident_bytes[59::60]), flush=True)
        return is_flat

    with ThreadPoolExecutor(len(cases)) as pool:
        return all(list(pool.map(stays_flat, cases)))


DEFAULT_CASES = {
    stalls: ("pauses",),
    pauses: ("kernels/BinaryTrees.java", "kernels/GraphChurn.java", "workloads/H2.java"),
    peak: ("workloads",),
    parts: ("workloads",),
    young: ("memory/LiveHeap.java",),
    serial: ("memory/ManySurvivors.java",),
    soak: ("workloads/TomcatServer.java", "workloads/Groovy.java", "workloads/Javac.java"),
}


def main() -> int:
    measures = {measure.__name__: measure for measure in DEFAULT_CASES}
    parser = argparse.ArgumentParser(prog="./dev memory", description=__doc__)
    parser.add_argument("measure", choices=measures,
                        help=" ".join(f"{name}: {measure.__doc__}" for name, measure in measures.items())
                        .replace("%", "%%"))
    parser.add_argument("paths", nargs="*", type=Path, help="cases in place of the usual ones")
    parser.add_argument("--build", type=Path, required=True, help="the build folder (./dev passes it)")
    parser.add_argument("--jdk", type=Path, required=True, help="the stock JDK (./dev passes it)")
    parser.add_argument("--option", action="append", default=[], help="for jkiln, as in --option=-Xmn64m")
    parser.add_argument("--runs", type=int, default=3, help="for stalls, pauses and peak, which are medians")
    parser.add_argument("--minutes", type=float, default=30, help="for soak")
    arguments = parser.parse_args()
    build, jdk, measure = arguments.build.resolve(), arguments.jdk.resolve(), measures[arguments.measure]
    try:
        paths = arguments.paths or [BENCH / name for name in DEFAULT_CASES[measure]]
        cases = find_cases(paths, [], build, jdk)
        compile_cases(cases, jdk)
        print(measure.__doc__, flush=True)
        return 0 if measure(Runner(jkiln_in(build), jdk, arguments.option), cases, arguments) else 1
    except (SetupError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
