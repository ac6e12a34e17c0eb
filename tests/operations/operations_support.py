"""What the tests of operators' tools share. JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK.

The tools are the stock JDK's, and so run on HotSpot: they are readers that jkiln has no part in.
"""

import functools
import os
import re
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
JKILN = BUILD / "bin/jkiln"
RELEASE = int(re.findall(r'JAVA_VERSION="(\d+)', (JDK / "release").read_text())[0])
TIMEOUT_SECONDS = 120

Word = str | Path


@functools.cache
def compiled() -> "tempfile.TemporaryDirectory[str]":
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    sources = [*HERE.glob("*.java"), HERE / "../../examples/TroubledService.java"]
    subprocess.run([JDK / "bin/javac", "-d", folder.name, *sources], check=True)
    return folder


class OperationsCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.classes = Path(compiled().name)
        self.environment = {"JAVA_HOME": str(JDK), "LC_ALL": "C.UTF-8", "PATH": os.defpath,
                            "HOME": str(self.folder), "XDG_CACHE_HOME": str(BUILD / "tests/operations-cache")}

    def run_command(self, *command: Word) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True,
                              encoding="utf-8", timeout=TIMEOUT_SECONDS)

    def output_of(self, *command: Word) -> str:
        result = self.run_command(*command)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def command_for(self, *arguments: Word) -> list[Word]:
        return [JKILN, "-XX:CodeStore=off", "-cp", self.classes, *arguments]

    def jkiln(self, *arguments: Word) -> str:
        return self.output_of(*self.command_for(*arguments))

    def tool(self, name: str, *arguments: Word) -> str:
        return self.output_of(JDK / "bin" / name, *arguments)

    @contextmanager
    def service(self, *options: Word) -> Iterator[str]:
        """Gives the process id of a TroubledService that is ready."""
        with subprocess.Popen(self.command_for(*options, "TroubledService"), cwd=self.folder,
                              env=self.environment, stdout=subprocess.PIPE, encoding="utf-8") as process:
            try:
                assert process.stdout is not None
                self.assertIn("ready\n", process.stdout)
                yield str(process.pid)
            finally:
                process.terminate()
