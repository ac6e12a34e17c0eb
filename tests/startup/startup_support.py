"""What the tests of start-up share. JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK."""

import functools
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"]).resolve()
HERE = Path(__file__).resolve().parent

Word = str | Path


@functools.cache
def compiled() -> "tempfile.TemporaryDirectory[str]":
    folder = tempfile.TemporaryDirectory()
    subprocess.run([JDK / "bin/javac", "-d", folder.name, HERE / "Surroundings.java"], check=True)
    return folder


def program(*arguments: str) -> list[Word]:
    return ["-cp", compiled().name, "Surroundings", *arguments]


def overwrite(path: Path, old: bytes, new: bytes) -> None:
    """Keeps the file's size and its time of modification."""
    status = path.stat()
    with path.open("r+b") as file:
        file.seek(path.read_bytes().index(old))
        file.write(new)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@dataclass
class Run:
    stdout: str
    stderr: str
    events: list[dict[str, Any]]

    def of_kind(self, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["event"] == kind]

    @property
    def image(self) -> str:
        """What it took from the boot image, or why nothing."""
        event = self.of_kind("image")[0]
        return str(event.get("reason", "modules" if event["modules"] else "classes"))


class StartupTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.jkiln = BUILD / "bin/jkiln"
        self.environment = {"JAVA_HOME": str(JDK), "XDG_CACHE_HOME": str(self.folder / "cache"),
                            "LC_ALL": "C.UTF-8"}

    def install(self) -> None:
        """Goes on with a jkiln that has no home yet, and keeps its homes in the cache."""
        for folder in ("bin", "lib/jkiln"):
            (self.folder / folder).mkdir(parents=True)
        for library in (BUILD / "lib/jkiln").glob("*.so"):
            (self.folder / "lib/jkiln" / library.name).symlink_to(library)
        self.jkiln = Path(shutil.copy(BUILD / "bin/jkiln", self.folder / "bin"))

    def command(self, *words: Word, status: int = 0, cwd: Path | None = None,
                **variables: str) -> "subprocess.CompletedProcess[str]":
        result = subprocess.run(words, cwd=cwd or self.folder, env=self.environment | variables,
                                capture_output=True, encoding="utf-8", errors="replace", timeout=120)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def run_vm(self, *arguments: Word, status: int = 0, cwd: Path | None = None, **variables: str) -> Run:
        log = self.folder / "log"
        result = self.command(self.jkiln, f"-XX:EventLog={log}", *arguments, status=status, cwd=cwd,
                              **variables)
        return Run(result.stdout, result.stderr, [json.loads(line) for line in log.read_text().splitlines()])

    def find_image(self) -> Path:
        return Path(self.command(self.jkiln, "--print-home").stdout.strip()) / "lib/server/boot.image"
