"""Runs seeded random Java programs on HotSpot, on the interpreter and on the compiler, and compares them."""

import argparse
import collections
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import Case, SetupError, compile_cases
from main import passed
from random_programs import generate
from running import TIERS, Runner, Tier

# Low enough that each phase runs compiled code, and that loops are replaced on the stack.
EAGER_POLICY = "-XX:Policy=counters,calls=60,loops=3000,osr=300"
BATCH_SIZE = 50


def tiers_for(log: Path) -> list[Tier]:
    only = "-XX:CompileOnly=Random*::*"
    return [TIERS["interpreted"],
            Tier("speculating", ("-Xbatch", only, EAGER_POLICY, f"-XX:EventLog={log}"), slowness=5),
            Tier("compiled", ("-Xcomp", only), slowness=5)]


def count_events(log: Path) -> collections.Counter[str]:
    events = [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]
    log.unlink()
    return collections.Counter("osr" if "osrBci" in event and event["event"] == "compiled" else event["event"]
                               for event in events)


def compare(runner: Runner, case: Case) -> collections.Counter[str]:
    """The events of the speculating run, and one `passed` or `failed`. A program that fails is kept."""
    case.expected_file.write_text(runner.run(case, TIERS["hotspot"]).stdout, encoding="utf-8")
    log = case.source.with_suffix(".jsonl")
    agrees = all([passed(case, tier, runner.run(case, tier)) for tier in tiers_for(log)])
    counts = count_events(log) + collections.Counter(["passed" if agrees else "failed"])
    if agrees:
        for file in (case.source, case.expected_file, case.jar):
            file.unlink()
    else:
        print(f"     kept {case.source}", flush=True)
    return counts


def write_case(folder: Path, seed: int) -> Case:
    source = folder / f"Random{seed}.java"
    source.write_text(generate(source.stem, seed), encoding="utf-8")
    return Case(source, folder)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev test-random", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder (./dev passes it)")
    parser.add_argument("--jdk", type=Path, required=True, help="the stock JDK (./dev passes it)")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many seeds")
    parser.add_argument("--option", action="append", default=[], help="for jkiln, as in --option=-Xmx1g")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="programs run at once")
    arguments = parser.parse_args()
    build, jdk = arguments.build.resolve(), arguments.jdk.resolve()
    runner = Runner(build / "bin/jkiln", jdk, arguments.option)
    folder = build / "random"
    folder.mkdir(exist_ok=True)

    seeds = range(arguments.first, arguments.first + arguments.count)
    totals: collections.Counter[str] = collections.Counter()
    try:
        for start in range(0, len(seeds), BATCH_SIZE):
            cases = [write_case(folder, seed) for seed in seeds[start:start + BATCH_SIZE]]
            compile_cases(cases, jdk)
            with ThreadPoolExecutor(arguments.jobs) as pool:
                totals = sum(pool.map(lambda case: compare(runner, case), cases), totals)
    except (SetupError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"{totals['compiled']} compilations, {totals['osr']} more for OSR, "
          f"{totals['deoptimized']} deoptimizations")
    print(f"{totals['passed']} passed, {totals['failed']} failed")
    # Agreement proves nothing about machinery that did not run.
    exercised = all(totals[event] for event in ("compiled", "osr", "deoptimized"))
    return 0 if exercised and not totals["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
