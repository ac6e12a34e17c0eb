"""What the tests of real tools share. JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK."""

import os
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
JARS = Path("/usr/share/java")
CALCULATOR = HERE / "calculator/src/main/java/Calculator.java"
TIMEOUT_SECONDS = 600

Word = str | Path


def debian_jars(*names: str) -> str:
    return ":".join(str(JARS / f"{name}.jar") for name in names)


def dangling_links(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if not Path(folder, name).exists()]


class IntegrationCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {"JAVA_HOME": str(JDK), "HOME": str(self.folder), "LC_ALL": "C.UTF-8",
                            "PATH": os.defpath}
        self.home = Path(self.output_of(BUILD / "bin/jkiln", "--print-home").strip())
        self.environment["JAVA_HOME"] = str(self.home)

    def output_of(self, *command: Word, stdin: str = "", user: int | None = None) -> str:
        result = subprocess.run(command, cwd=self.folder, env=self.environment, input=stdin, user=user,
                                capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def archive_version(self, source: Path, version: str, class_path: Path, prefix: str = "",
                        manifest: str = "") -> Path:
        """An archive of the classes of `source`, with `version` in place of its @VERSION@."""
        work = Path(tempfile.mkdtemp(dir=self.folder))
        (work / source.name).write_text(source.read_text().replace("@VERSION@", version))
        self.output_of(JDK / "bin/javac", "-cp", class_path, "-d", work / "classes", work / source.name)
        with zipfile.ZipFile(work / "archive.zip", "w") as archive:
            archive.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\n{manifest}\n")
            for file in (work / "classes").rglob("*.class"):
                archive.write(file, f"{prefix}{file.relative_to(work / 'classes')}")
        return work / "archive.zip"

    def prepare_maven(self) -> list[str]:
        """The command that builds the calculator offline."""
        shutil.copytree(HERE / "calculator", self.folder, dirs_exist_ok=True)
        repository = self.folder / "repository"
        shutil.copytree("/usr/share/maven-repo", repository, ignore=dangling_links)
        return ["mvn", "-o", "-B", f"-Dmaven.repo.local={repository}"]
