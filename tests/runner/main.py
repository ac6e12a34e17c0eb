"""Checks the output of Java cases in some tiers, or times the tiers side by side."""

import argparse
import os
import re
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import Case, SetupError, compile_cases, find_cases
from running import TIERS, Outcome, Runner, Tier, jkiln_in


def passed(case: Case, tier: Tier, outcome: Outcome) -> bool:
    complaints = outcome.complaints(case)
    if complaints:
        print("\n    ".join([f"FAIL {case.label} ({tier.name})", *complaints]), flush=True)
    return not complaints


def check(runner: Runner, cases: list[Case], tiers: list[Tier], jobs: int, record: bool) -> list[bool]:
    def check_one(case: Case, tier: Tier) -> bool:
        outcome = runner.run(case, tier)
        if record and outcome.status == case.exit_status:
            case.expected_file.write_bytes(outcome.stdout.encode())
        if not passed(case, tier, outcome):
            return False
        print(f"ok   {case.label} ({tier.name}, {outcome.seconds:.1f} s)", flush=True)
        return True

    with ThreadPoolExecutor(jobs) as pool:
        futures = [pool.submit(check_one, case, tier) for tier in tiers for case in cases]
        return [future.result() for future in futures]


def steady_milliseconds(outcome: Outcome) -> float:
    """The median of the last third of the iterations, or the whole run if the case has none."""
    nanos = [int(text) for text in re.findall(r"^iteration-ns (\d+)$", outcome.stderr, re.MULTILINE)]
    return statistics.median(nanos[len(nanos) * 2 // 3:]) / 1e6 if nanos else outcome.seconds * 1e3


def time_side_by_side(runner: Runner, cases: list[Case], tiers: list[Tier]) -> list[bool]:
    print(f"Steady time of one iteration in ms, and its ratio to that of {tiers[0].name}")
    print(f"{'':28}" + "".join(f"{tier.name:>20}" for tier in tiers), flush=True)
    results: list[bool] = []
    ratio_rows: list[list[float]] = []
    for case in cases:
        # The interpreter does not warm up, so one iteration is enough.
        outcomes = [runner.run(case, tier, ("1",) if tier.name == "interpreted" else ()) for tier in tiers]
        results.append(all([passed(case, tier, outcome) for tier, outcome in zip(tiers, outcomes)]))
        if results[-1]:
            times = [steady_milliseconds(outcome) for outcome in outcomes]
            ratio_rows.append([time / times[0] for time in times])
            cells = "".join(f"{time:12.1f}{time / times[0]:7.2f}x" for time in times)
            print(f"{case.label:28}{cells}", flush=True)
    means = "".join(f"{statistics.geometric_mean(column):19.2f}x" for column in zip(*ratio_rows))
    print(f"{'geometric mean':28}{means}")
    return results


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev cases", description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="cases, or folders of them")
    parser.add_argument("--build", type=Path, required=True, help="the build folder (./dev passes it)")
    parser.add_argument("--jdk", type=Path, required=True, help="the stock JDK (./dev passes it)")
    parser.add_argument("--tier", action="append", choices=TIERS, help="may repeat; the default is mixed")
    parser.add_argument("--option", action="append", default=[], help="for jkiln, as in --option=-Xmx1g")
    parser.add_argument("--exclude", action="append", default=[], metavar="NAME", help="a folder or a case")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cases run at once")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--time", action="store_true", help="print a table of times")
    mode.add_argument("--record", action="store_true", help="write each Name.out from HotSpot's output")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    build, jdk = arguments.build.resolve(), arguments.jdk.resolve()
    tiers = [TIERS[name] for name in arguments.tier or ["hotspot" if arguments.record else "mixed"]]
    runner = Runner(jkiln_in(build), jdk, arguments.option)
    try:
        cases = find_cases(arguments.paths, arguments.exclude, build / "cases")
        compile_cases(cases, jdk)
        if arguments.time:
            results = time_side_by_side(runner, cases, tiers)
        else:
            results = check(runner, cases, tiers, arguments.jobs, arguments.record)
    except (SetupError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
