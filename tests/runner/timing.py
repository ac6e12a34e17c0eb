"""Times cases in several tiers, side by side. docs/performance.md explains the columns."""

import re
from collections.abc import Sequence
from statistics import geometric_mean, median

from cases import Case
from running import Outcome, Runner, Tier, passed

COLUMNS = ("total s", "first ms", "steady ms", "CPU s", "memory MiB")

Figures = list[float]


def figures_of(outcome: Outcome) -> Figures:
    """A case that does not repeat its work counts as one iteration."""
    nanos = re.findall(r"^iteration-ns (\d+)$", outcome.stderr, re.MULTILINE)
    millis = [int(text) / 1e6 for text in nanos] or [outcome.seconds * 1e3]
    return [outcome.seconds, millis[0], median(millis[len(millis) * 2 // 3:]), outcome.cpu_seconds,
            outcome.peak_bytes / 2**20]


def measure(runner: Runner, case: Case, tiers: list[Tier], runs: int, iterations: int) -> list[Figures]:
    """For each tier, the medians of runs that take turns. Empty if one failed."""
    samples: list[list[Figures]] = [[] for _ in tiers]
    for _ in range(runs):
        for tier, figures in zip(tiers, samples):
            # An interpreter does not warm up, so one iteration is enough.
            count = iterations or (1 if "-Xint" in tier.options else 0)
            outcome = runner.run(case, tier, (str(count),) if count and case.repeats else ())
            if not passed(case, tier, outcome):
                return []
            figures.append(figures_of(outcome))
    return [[median(column) for column in zip(*figures)] for figures in samples]


def print_row(label: str, tier: Tier, figures: Sequence[float], unit: str) -> None:
    print(f"{label:28}{tier.name:20}", *(f"{figure:10.2f}{unit}" for figure in figures), flush=True)


def time_side_by_side(runner: Runner, cases: list[Case], tiers: list[Tier], runs: int,
                      iterations: int) -> list[bool]:
    """Prints the figures of the first tier, and the ratios of the others to those."""
    print(" " * 48, *(f"{column:>11}" for column in COLUMNS), flush=True)
    results = []
    ratios: list[list[Figures]] = [[] for _ in tiers[1:]]
    for case in cases:
        medians = measure(runner, case, tiers, runs, iterations)
        results.append(bool(medians))
        if not medians:
            continue
        print_row(case.label, tiers[0], medians[0], " ")
        for tier, figures, rows in zip(tiers[1:], medians[1:], ratios):
            rows.append([figure / base for figure, base in zip(figures, medians[0])])
            print_row("", tier, rows[-1], "x")
    for tier, rows in zip(tiers[1:], ratios):
        print_row("geometric mean", tier, [geometric_mean(column) for column in zip(*rows)], "x")
    return results
