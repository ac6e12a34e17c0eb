"""Checks the output of Java cases in some tiers, or times the tiers side by side."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from cases import Case, SetupError, compile_cases, find_cases, release_of, sample_of
from running import TIERS, Runner, Tier, jkiln_in, passed
from timing import time_side_by_side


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


def tier_named(text: str) -> Tier:
    name, _, home = text.partition("@")
    if name not in TIERS:
        raise argparse.ArgumentTypeError(f"there is no tier {name}")
    if not home:
        return TIERS[name]
    jdk = Path(home).resolve()
    try:
        return replace(TIERS[name], name=f"{name}@{release_of(jdk)}", jdk=jdk)
    except (SetupError, OSError) as error:
        raise argparse.ArgumentTypeError(f"{home} is no JDK: {error}") from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev cases", description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="cases, or folders of them")
    parser.add_argument("--build", type=Path, required=True, help="the build folder (./dev passes it)")
    parser.add_argument("--jdk", type=Path, required=True, help="the stock JDK (./dev passes it)")
    parser.add_argument("--tier", action="append", type=tier_named, metavar="NAME[@JDK]",
                        help=f"may repeat; one of {', '.join(TIERS)}, perhaps on a newer JDK's home")
    parser.add_argument("--option", action="append", default=[], help="for jkiln, as in --option=-Xmx1g")
    parser.add_argument("--shared-option", action="append", default=[], help="for HotSpot too: an agent, say")
    parser.add_argument("--exclude", action="append", default=[], metavar="NAME", help="a folder or a case")
    parser.add_argument("--sample", type=int, metavar="COUNT", help="only so many of the cases")
    parser.add_argument("--seed", type=int, default=1, help="chooses the sample")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cases run at once")
    parser.add_argument("--prime", type=int, default=0, help="so many runs first fill the code store")
    parser.add_argument("--runs", type=int, default=1, help="with --time: the median of so many")
    parser.add_argument("--iterations", type=int, default=0, help="with --time: in place of each case's own")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--time", action="store_true", help="print a table of times")
    mode.add_argument("--record", action="store_true", help="write each Name.out from HotSpot's output")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    build, jdk = arguments.build.resolve(), arguments.jdk.resolve()
    tiers = arguments.tier or [TIERS["hotspot" if arguments.record else "mixed"]]
    runner = Runner(jkiln_in(build), jdk, arguments.option, arguments.prime, arguments.shared_option)
    try:
        cases = find_cases(arguments.paths, arguments.exclude, build, jdk)
        if arguments.sample is not None:
            cases = sample_of(cases, arguments.sample, arguments.seed)
        compile_cases(cases, jdk)
        if arguments.time:
            results = time_side_by_side(runner, cases, tiers, arguments.runs, arguments.iterations)
        else:
            results = check(runner, cases, tiers, arguments.jobs, arguments.record)
    except (SetupError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
