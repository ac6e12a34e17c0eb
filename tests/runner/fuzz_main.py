"""Runs the libFuzzer programs side by side. Their corpora start from real classes and jars, and are kept."""

import argparse
import collections
import hashlib
import io
import random
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

LIBRARIES = Path("/usr/share/java")
MAX_INPUT_BYTES = 8192  # Larger inputs run more slowly and reach no more code.
SEEDS_PER_VERSION = 120
LIMITS = ("-timeout=30", "-rss_limit_mb=1500", "-malloc_limit_mb=512")  # Passing one is a failure.


def archives(jdk: Path) -> list[Path]:
    return sorted({path.resolve() for path in (*jdk.glob("jmods/java.base.jmod"), *LIBRARIES.glob("*.jar"))
                   if zipfile.is_zipfile(path)})


def real_classes(jdk: Path) -> Iterator[bytes]:
    """As many of each version, so that the rare old ones, which have their own verifier, count too."""
    generator = random.Random(0)
    by_version = collections.defaultdict(list)
    for path in archives(jdk):
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist()
                       if entry.filename.endswith(".class") and entry.file_size <= MAX_INPUT_BYTES]
            for entry in generator.sample(entries, min(len(entries), 20)):
                content = archive.read(entry)
                by_version[content[6:8]].append(content)
    for version, classes in by_version.items():
        for content in generator.sample(classes, min(len(classes), SEEDS_PER_VERSION)):
            yield content
            if version <= b"\0\x33" and generator.random() < 0.3:
                yield content[:6] + b"\0\x31" + content[8:]  # Version 49 is verified by inference.


def real_jars(jdk: Path) -> Iterator[bytes]:
    yield from (path.read_bytes() for path in archives(jdk) if path.stat().st_size <= MAX_INPUT_BYTES)
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        for zip64 in (False, True):
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w", method) as archive:
                archive.comment = b"comment"
                for name in ("META-INF/MANIFEST.MF", "a/B.class"):
                    with archive.open(name, "w", force_zip64=zip64) as entry:
                        entry.write(name.encode() * 9)
            yield buffer.getvalue()
            yield b"#!/bin/sh\n" + buffer.getvalue()


SEEDS: dict[str, Callable[[Path], Iterator[bytes]]] = {
    "parser": real_classes, "verifier": real_classes, "jar": real_jars}


def start(target: str, build: Path, jdk: Path, seconds: int) -> "subprocess.Popen[bytes]":
    folder = build / "fuzz" / target
    corpus = folder / "corpus"
    if not corpus.exists():
        corpus.mkdir(parents=True)
        for seed in SEEDS[target](jdk):
            (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    with (folder / "log").open("wb") as log:
        return subprocess.Popen([build / "tests" / f"{target}_fuzzer", f"-max_total_time={seconds}",
                                 f"-max_len={MAX_INPUT_BYTES}", *LIMITS, corpus],
                                cwd=folder, stdout=log, stderr=log)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder (./dev passes it)")
    parser.add_argument("--jdk", type=Path, required=True, help="the stock JDK (./dev passes it)")
    parser.add_argument("--minutes", type=float, default=20, help="how long each runs")
    parser.add_argument("--target", action="append", choices=SEEDS, help="by default, all")
    arguments = parser.parse_args()
    build, seconds = arguments.build.resolve(), max(1, round(arguments.minutes * 60))
    running = {target: start(target, build, arguments.jdk, seconds) for target in arguments.target or SEEDS}
    failures = 0
    for target, process in running.items():
        failed = process.wait() != 0
        failures += failed
        log = build / "fuzz" / target / "log"
        lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
        if failed:
            print(f"FAIL {target}: the input is kept beside {log}", *lines[-60:], sep="\n")
        else:
            print(f"ok   {target}:", *(line for line in lines if line.startswith("Done ")))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
