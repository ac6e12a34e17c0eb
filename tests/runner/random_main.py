"""Runs seeded random Java programs on HotSpot, on the interpreter and on each compiler, and compares them."""

import argparse
import collections
import json
import os
import re
import shlex
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from cases import OLDEST_RELEASE, ROOT, Case, SetupError, compile_cases
from random_programs import generate
from running import Runner, Tier, jkiln_in

# One process runs many programs, since starting a VM and LLVM costs more than a program does.
BATCH_SIZE = 50
# The reference must keep its stack traces, which the programs hash.
REFERENCE = Tier("hotspot", ("-XX:-OmitStackTraceInFastThrow", "-XX:TieredStopAtLevel=1"))
# A small eden puts collections inside compiled frames.
COMPILING = ("-Xmn256k", "-XX:+VerifyIR", "-XX:CompileOnly=Random*::body,Random*::helper")
# Low enough that most phases run compiled code, and that a long activation is replaced on the stack.
BY_COUNTS = "-XX:Policy=threshold,calls=60,loops=9000,osr=150"
SPECULATING = (*COMPILING, "-Xbatch", BY_COUNTS)
TIERS = [
    Tier("interpreted", ("-Xint",), slowness=5),
    Tier("quick-speculating", (*SPECULATING, "-XX:Tiers=quick"), slowness=5),
    Tier("quick", (*COMPILING, "-Xcomp", "-XX:Tiers=quick"), slowness=5),
    Tier("speculating", SPECULATING, slowness=20),
    Tier("surveyed", (*COMPILING, "-Xbatch", f"{BY_COUNTS},survey=on"), slowness=20),
    Tier("restored", SPECULATING, slowness=20),
    Tier("compiled", (*COMPILING, "-Xcomp", "-XX:Tiers=llvm"), slowness=20),
    Tier("marking", (*SPECULATING, "-XX:Tiers=quick", "-XX:Stress=marking"), slowness=20),
    Tier("meddled", SPECULATING, slowness=20),
    Tier("meddled-stressed", (*SPECULATING, "-XX:Tiers=quick", "-XX:Stress=gc,deopt"), slowness=20),
]
MEDDLER = ROOT / "tests/agents/Meddler.java"
# All programs share one code store in these tiers, so the second runs what the first compiled.
STORING = ("speculating", "restored")
EVENTS = {"compiled": "compiled", "osr": "replaced on the stack", "deoptimized": "deoptimized"}
SURVEY_REASONS = {"surveyed": "compiled from a survey", "context-guess": "failed a guess by context"}

Counts = collections.Counter[str]


def write_case(folder: Path, seeds: Sequence[int]) -> Case:
    source = folder / f"Seeds{seeds[0]}To{seeds[-1]}.java"
    source.write_text(generate(source.stem, seeds), encoding="utf-8")
    return Case(source, folder, OLDEST_RELEASE)


def count_programs_by_event(log: Path) -> Counts:
    seen = set()
    for line in log.read_text(encoding="utf-8").splitlines():
        if match := re.search(r'"method":"(Random\d+)::', line):
            event = json.loads(line)
            is_osr = event["event"] == "compiled" and "osrBci" in event
            seen.add((match[1], "osr" if is_osr else event["event"]))
            seen.add((match[1], event.get("reason", "")))
            seen.update((match[1], f"pass {name}") for name in event.get("passes", "").split())
    return collections.Counter(kind for _, kind in seen)


def with_meddler(tier: Tier, meddler: Case, build: Path) -> Tier:
    libraries = ":".join(map(str, meddler.libraries))
    options = f"-agentpath:{build}/tests/libmeddler.so", f"-Xbootclasspath/a:{libraries}", *meddler.options
    return replace(tier, options=(*tier.options, *options))


def disagreements(runner: Runner, case: Case, tier: Tier, expected: dict[int, str],
                  counts: Counts) -> dict[int, str]:
    """What is wrong, by seed. After a crash or a hang, a new process takes the remaining programs."""
    wrong = {}
    remaining = list(expected)
    while remaining:
        outcome = runner.run(case, tier, tuple(map(str, remaining)))
        lines = outcome.stdout.splitlines()
        if meddled := re.search(r"^meddled: (\d+) (\d+)", outcome.stderr, re.MULTILINE):
            counts.update(redefinitions=int(meddled[1]), stops=int(meddled[2]))
        for seed, line in zip(remaining, lines):
            if line != expected[seed]:
                wrong[seed] = f"expected {expected[seed]}\n    printed  {line}"
        if outcome.status == 0 and len(lines) == len(remaining):
            break
        finished = min(sum(bool(re.match(r"\d+: ", line)) for line in lines), len(remaining) - 1)
        ending = "ran out of time" if outcome.status is None else f"exit status {outcome.status}"
        wrong[remaining[finished]] = "\n    ".join([ending, *outcome.stderr.splitlines()[:20]])
        remaining = remaining[finished + 1:]
    return wrong


def compare(runner: Runner, case: Case, seeds: Sequence[int], tiers: list[Tier]) -> Counts:
    """How many programs passed and failed, and how many had each event while speculating."""
    reference = runner.run(case, REFERENCE)
    if reference.status != 0:
        raise SetupError(f"{case.source} fails on HotSpot:\n{reference.stderr}")
    expected = dict(zip(seeds, reference.stdout.splitlines(), strict=True))
    counts: Counts = collections.Counter()
    failed: set[int] = set()
    log = case.source.with_suffix(".jsonl")
    for tier in tiers:
        store = case.source.with_name("code.db") if tier.name in STORING else "off"
        options = (*tier.options, f"-XX:EventLog={log}", f"-XX:CodeStore={store}")
        logging = Tier(tier.name, options, tier.slowness)
        for seed, complaint in disagreements(runner, case, logging, expected, counts).items():
            failed.add(seed)
            repeat = shlex.join([*tier.options, "-cp", str(case.jar), case.source.stem, str(seed)])
            print(f"FAIL seed {seed} ({tier.name})\n    {complaint}\n    to repeat: {repeat}", flush=True)
        if tier.name == "speculating":
            counts += count_programs_by_event(log)
        if tier.name == "surveyed":
            surveyed = count_programs_by_event(log)
            counts.update({kind: surveyed[kind] for kind in SURVEY_REASONS})
        if tier.name == "restored":
            counts["restored"] = count_programs_by_event(log)["restored"]
        log.unlink(missing_ok=True)
    if not failed:
        case.jar.unlink()
        case.source.unlink()
    return counts + collections.Counter(passed=len(seeds) - len(failed), failed=len(failed))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev test-random", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder (./dev passes it)")
    parser.add_argument("--jdk", type=Path, required=True, help="the stock JDK (./dev passes it)")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many seeds")
    parser.add_argument("--tier", action="append", choices=[tier.name for tier in TIERS],
                        help="by default, all")
    parser.add_argument("--option", action="append", default=[], help="for jkiln, as in --option=-Xmx1g")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="programs run at once")
    arguments = parser.parse_args()
    build, jdk = arguments.build.resolve(), arguments.jdk.resolve()
    runner = Runner(jkiln_in(build), jdk, arguments.option)
    folder = build / "random"
    folder.mkdir(exist_ok=True)
    for stale in folder.glob("code.db*"):
        stale.unlink()

    seeds = range(arguments.first, arguments.first + arguments.count)
    batches = [seeds[start:start + BATCH_SIZE] for start in range(0, len(seeds), BATCH_SIZE)]
    cases = [write_case(folder, batch) for batch in batches]
    meddler = Case(MEDDLER, folder, OLDEST_RELEASE)
    totals: Counts = collections.Counter()
    try:
        tiers = [with_meddler(tier, meddler, build) if tier.name.startswith("meddled") else tier
                 for tier in TIERS if not arguments.tier or tier.name in arguments.tier]
        compile_cases([*cases, meddler], jdk)
        with ThreadPoolExecutor(arguments.jobs) as pool:
            for counts in pool.map(lambda case, batch: compare(runner, case, batch, tiers), cases, batches):
                totals += counts
                print(f"{totals['passed']} passed, {totals['failed']} failed", flush=True)
    except (SetupError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    # Agreement proves nothing about machinery that did not run.
    if any(tier.name == "speculating" for tier in tiers):
        print("While speculating:", ", ".join(f"{totals[kind]} {text}" for kind, text in EVENTS.items()))
        passes = sorted(kind for kind in totals if kind.startswith("pass "))
        print("Programs that a pass changed:", ", ".join(f"{totals[kind]} {kind[5:]}" for kind in passes))
        if not all(totals[kind] for kind in EVENTS):
            return 1
        if any(tier.name == "restored" for tier in tiers):
            print(f"From the store: {totals['restored']}")
            if not totals["restored"]:
                return 1
    if any(tier.name == "surveyed" for tier in tiers):
        print("With surveys:", ", ".join(f"{totals[kind]} {text}" for kind, text in SURVEY_REASONS.items()))
        if not totals["surveyed"]:
            return 1
    if any(tier.name.startswith("meddled") for tier in tiers):
        print(f"Meddled with: {totals['redefinitions']} redefinitions, {totals['stops']} stops")
        if not totals["redefinitions"] or not totals["stops"]:
            return 1
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
