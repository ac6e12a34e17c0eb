"""Narrows a wrong result to the compiled methods that cause it, and then to the passes.

The program must give the same output and exit status each time that it is interpreted.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

PIPELINE = Path(__file__).resolve().parents[2] / "jit/passes/pipeline.cpp"


class Program:
    def __init__(self, jkiln: Path, arguments: list[str], timeout_seconds: float, scratch: Path) -> None:
        self.command = [str(jkiln), f"@{scratch / 'options'}", *arguments]
        self.timeout_seconds = timeout_seconds
        self.scratch = scratch
        self.expected = self.run("-XX:CompileExclude=*::*")

    def run(self, *options: str) -> tuple[int, bytes] | None:
        """The exit status and the output, or None if it hangs."""
        # In a file, for a list of methods can be too long for a command line.
        text = "".join(f'"{option}"\n' for option in ("-Xbatch", "-XX:CodeStore=off", *options))
        (self.scratch / "options").write_text(text, encoding="utf-8")
        try:
            result = subprocess.run(self.command, capture_output=True, stdin=subprocess.DEVNULL,
                                    timeout=self.timeout_seconds)
        except subprocess.TimeoutExpired:
            return None
        return result.returncode, result.stdout

    def compiled_in_wrong_run(self) -> list[str]:
        """Empty if the result is right. A method that the compiler crashed on is there too."""
        log = self.scratch / "log"
        if self.run(f"-XX:EventLog={log}") == self.expected:
            return []
        events = map(json.loads, log.read_text(encoding="utf-8").splitlines())
        return list(dict.fromkeys(event["method"].partition("(")[0] for event in events
                                  if event.get("event") in ("decided", "compiled")))

    def is_wrong(self, methods: list[str], *options: str) -> bool:
        if not methods:
            return False
        print(f"trying {len(methods)} methods", *options, file=sys.stderr)
        return self.run(f"-XX:CompileOnly={','.join(methods)}", *options) != self.expected


def needed(suspects: list[str], fails_with: Callable[[list[str]], bool]) -> list[str]:
    """A subset that still fails. Each round finds the last member of the shortest prefix that does."""
    found: list[str] = []
    while suspects and not fails_with(found):
        low, high = 0, len(suspects) - 1
        while low < high:
            middle = (low + high) // 2
            if fails_with(found + suspects[:middle + 1]):
                high = middle
            else:
                low = middle + 1
        found.append(suspects[low])
        suspects = suspects[:low]
    return found


def report(program: Program) -> int:
    if program.expected is None:
        print("error: the program does not finish when it is interpreted; raise --timeout", file=sys.stderr)
        return 2
    suspects = program.compiled_in_wrong_run()
    if not suspects:
        print("Compiling makes no difference to the result.")
        return 0
    methods = needed(suspects, program.is_wrong)
    if not program.is_wrong(methods):
        print("error: the wrong result does not repeat", file=sys.stderr)
        return 2
    print(f"The result is wrong with -XX:CompileOnly={','.join(methods)}")
    passes = dict.fromkeys(re.findall(r'optimize\("(\w+)"', PIPELINE.read_text(encoding="utf-8")))
    cures = [name for name in passes if not program.is_wrong(methods, f"-XX:SkipPasses={name}")]
    for name in cures:
        print(f"It is right again with -XX:SkipPasses={name}")
    if not cures:
        print("No one pass is needed for it: look at the builder, the lowering and the back end.")
    return 1


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bisect", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder (./dev passes it)")
    parser.add_argument("--timeout", type=float, default=300, help="seconds after which a run counts as hung")
    parser.add_argument("arguments", nargs="+", help="java's arguments, after --")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return report(Program(options.build / "bin/jkiln", options.arguments, options.timeout, Path(scratch)))


if __name__ == "__main__":
    sys.exit(main())
