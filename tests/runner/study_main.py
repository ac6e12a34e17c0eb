"""Runs `jkiln-lab sweep` on each case, and holds what `simulate` predicts against those runs."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from cases import ROOT, Case, SetupError, compile_cases, find_cases

Row = dict[str, Any]


@dataclass
class Finding:
    """One policy on one case."""

    measured: Row
    predicted: Row
    of_default: Row


class Lab:
    def __init__(self, build: Path, jdk: Path, folder: Path) -> None:
        self.programs = build / "bin"
        self.environment = {**os.environ, "JAVA_HOME": str(jdk), "LC_ALL": "C.UTF-8", "TZ": "UTC"}
        self.folder = folder

    def run(self, program: str, *arguments: str) -> str:
        result = subprocess.run([self.programs / program, *arguments], cwd=self.folder, env=self.environment,
                                capture_output=True, encoding="utf-8")
        if result.returncode != 0:
            raise SetupError(f"{program} {' '.join(arguments)} failed:\n{result.stderr}")
        return result.stdout

    def study(self, case: Case, runs: int) -> dict[str, Finding]:
        program = [*case.options, "-cp", case.class_path, case.source.stem]
        measured = json.loads(self.run("jkiln-lab", "sweep", "--json", f"--runs={runs}", "--", *program))
        names = [row["policy"] for row in measured]

        self.run("jkiln", "-XX:CodeStore=off", "-XX:EventLog=log", *program)
        policies = [f"--policy={name},log=log" if name == "replay" else f"--policy={name}" for name in names]
        logged, *predicted = json.loads(self.run("jkiln-lab", "simulate", "--json", *policies, "log"))
        of_default = measured[names.index(logged["policy"])]
        return {row["policy"]: Finding(row, prediction, of_default)
                for row, prediction in zip(measured, predicted, strict=True)}


def summarize(findings: list[Finding]) -> dict[str, str]:
    def ratio(key: str) -> str:
        return f"{geometric_mean(each.measured[key] / each.of_default[key] for each in findings):.2f}x"

    def total(key: str) -> str:
        return f"{sum(each.measured[key] for each in findings):.0f}"

    def error(key: str) -> str:
        return f"{median(abs(each.predicted[key] / each.measured[key] - 1) for each in findings):.0%}"

    return {
        "time": ratio("seconds"),
        "CPU": ratio("cpuSeconds"),
        "time (s)": total("seconds"),
        "compile CPU (s)": total("compileCpuSeconds"),
        "quick": total("quick"),
        "llvm": total("llvm"),
        "wasted": total("wasted"),
        "time error": error("seconds"),
        "compile CPU error": error("compileCpuSeconds"),
    }


def print_summary(studies: list[dict[str, Finding]]) -> None:
    print("\nGeometric means over the default policy; sums; and the median error of simulate.")
    rows = {policy: summarize([study[policy] for study in studies]) for policy in studies[0]}
    print(" " * 14, *(f"{heading:>8}" for heading in next(iter(rows.values()))), sep="  ")
    for policy, row in rows.items():
        print(f"{policy:14}", *(cell.rjust(max(len(heading), 8)) for heading, cell in row.items()), sep="  ")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev study", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT / "bench/java/workloads"],
                        help="timed cases; by default the workloads")
    parser.add_argument("--build", type=Path, required=True, help="the build folder (./dev passes it)")
    parser.add_argument("--jdk", type=Path, required=True, help="the stock JDK (./dev passes it)")
    parser.add_argument("--runs", type=int, default=3, help="of each policy on each case")
    arguments = parser.parse_args()
    build, jdk = arguments.build.resolve(), arguments.jdk.resolve()
    try:
        cases = find_cases(arguments.paths, [], build, jdk)
        compile_cases(cases, jdk)
        studies = []
        for case in cases:
            with tempfile.TemporaryDirectory() as folder:
                studies.append(Lab(build, jdk, Path(folder)).study(case, arguments.runs))
            times = (f"{policy} {each.measured['seconds']:.2f} s" for policy, each in studies[-1].items())
            print(f"{case.label}:", ", ".join(times), flush=True)
    except (SetupError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print_summary(studies)
    return 0


if __name__ == "__main__":
    sys.exit(main())
