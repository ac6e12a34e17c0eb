"""Finding and compiling Java cases. docs/development.md describes their format."""

import hashlib
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HARNESS = ROOT / "bench/java/support/Harness.java"
SUPPORT = [*HARNESS.parent.iterdir(), *(ROOT / "tests/java/support").iterdir()]
OLDEST_RELEASE = 17
DEBIAN_SHARE = Path("/usr/share")
AGENT_MANIFEST = """Premain-Class: {}
Can-Redefine-Classes: true
Can-Retransform-Classes: true
Can-Set-Native-Method-Prefix: true
"""


class SetupError(Exception):
    """The cases cannot be made ready to run."""


@dataclass
class Case:
    source: Path
    jar_folder: Path
    release: int  # Of the JDK that compiles it.

    @property
    def label(self) -> str:
        return f"{self.source.parent.name}/{self.source.stem}"

    @property
    def expected_file(self) -> Path:
        """Name.21.out takes the place of Name.out from that release on."""
        files = (self.source.with_suffix(f".{release}.out") for release in range(self.release, 0, -1))
        return next((file for file in files if file.exists()), self.source.with_suffix(".out"))

    @cached_property
    def text(self) -> str:
        return self.source.read_text(encoding="utf-8")

    def directive(self, name: str) -> list[str]:
        """The words of every comment line of the form `// name: words`."""
        return shlex.split(" ".join(re.findall(rf"^// {name}:(.*)$", self.text, re.MULTILINE)))

    @property
    def exit_status(self) -> int:
        return int(next(iter(self.directive("exit")), 0))

    @property
    def timeout_seconds(self) -> int:
        return int(next(iter(self.directive("timeout")), 60))

    @property
    def suits_release(self) -> bool:
        oldest = int(next(iter(self.directive("jdk")), self.release))
        newest = int(next(iter(self.directive("jdk-max")), self.release))
        return oldest <= self.release <= newest

    @property
    def repeats(self) -> bool:
        """Whether it takes a number of iterations."""
        return "Harness." in self.text

    @cached_property
    def sources(self) -> list[Path]:
        helpers = [helper for helper in sorted(SUPPORT) if helper.name in self.directive("with")]
        return [self.source, *helpers, *([HARNESS] if self.repeats else [])]

    @property
    def is_agent(self) -> bool:
        return "static void premain(" in self.text

    @property
    def options(self) -> list[str]:
        return [*self.directive("options"), *([f"-javaagent:{self.jar}"] if self.is_agent else [])]

    @cached_property
    def libraries(self) -> list[Path]:
        jars: list[Path] = []
        for pattern in self.directive("jars"):
            matches = sorted(DEBIAN_SHARE.glob(pattern if "/" in pattern else f"java/{pattern}"))
            if not matches:
                raise SetupError(f"{self.label} needs {pattern}, from {' '.join(self.directive('packages'))}")
            jars += [match.resolve() for match in matches]
        return list(dict.fromkeys(jars))

    @cached_property
    def jar(self) -> Path:
        """Named after the sources' contents, so that an edited case is compiled again."""
        digest = hashlib.sha256(b"".join(source.read_bytes() for source in self.sources)).hexdigest()
        return self.jar_folder / f"{self.source.stem}-{digest[:12]}.jar"

    @property
    def class_path(self) -> str:
        return ":".join(map(str, [self.jar, *self.libraries]))

    def javac_arguments(self, output: Path) -> list[str]:
        class_path = ":".join(map(str, [output, *self.libraries]))
        return ["-g", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", str(output), "-cp", class_path,
                *self.directive("javac"), *map(str, self.sources)]


def release_of(jdk: Path) -> int:
    version = re.search(r'JAVA_VERSION="(\d+)', (jdk / "release").read_text(encoding="utf-8"))
    if version is None:
        raise SetupError(f"{jdk}/release names no version")
    return int(version[1])


def find_cases(paths: list[Path], excluded: list[str], build: Path, jdk: Path) -> list[Case]:
    """Those that run on that JDK."""
    sources: list[Path] = []
    for path in paths:
        if not path.exists():
            raise SetupError(f"no such case or folder: {path}")
        sources += sorted(path.resolve().rglob("*.java")) if path.is_dir() else [path.resolve()]
    release = release_of(jdk)
    cases = [Case(source, build / "cases" / str(release), release) for source in sources
             if not {source.parent.name, source.stem} & {"support", *excluded}]
    return [case for case in cases if case.suits_release]


def sample_of(cases: list[Case], count: int, seed: int) -> list[Case]:
    """Each JDK gets other cases, and a new case displaces at most one."""
    def rank(case: Case) -> bytes:
        return hashlib.sha256(f"{seed} {case.release} {case.label}".encode()).digest()

    return sorted(cases, key=rank)[:count]


def compile_cases(cases: list[Case], jdk: Path) -> None:
    """Makes the jars that are missing, with the stock JDK's compiler."""
    stale = [case for case in cases if not case.jar.exists()]
    if not stale:
        return
    stale[0].jar_folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=stale[0].jar_folder) as scratch:
        outputs = [(case, Path(scratch, str(index))) for index, case in enumerate(stale)]
        javac = subprocess.run(
            [jdk / "bin/java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
             Path(__file__).with_name("BatchCompiler.java")],
            input="".join("\t".join(case.javac_arguments(output)) + "\n" for case, output in outputs),
            capture_output=True, encoding="utf-8")
        if javac.returncode != 0:
            raise SetupError(f"javac failed:\n{javac.stderr}")
        for case, output in outputs:
            if case.is_agent:
                (output / "META-INF").mkdir()
                (output / "META-INF/MANIFEST.MF").write_text(AGENT_MANIFEST.format(case.source.stem))
            Path(shutil.make_archive(str(output), "zip", output)).replace(case.jar)
