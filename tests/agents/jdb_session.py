"""A talk with jdb, which is attached to a port on the loopback address."""

import os
import re
import select
import subprocess
from pathlib import Path

TIMEOUT_SECONDS = 120
# It is the last that jdb prints when a thread is stopped.
PROMPT = r"\w+\[\d+\] $"


class JdbSession:
    def __init__(self, home: Path, port: str) -> None:
        self.process = subprocess.Popen([home / "bin/jdb", "-attach", f"127.0.0.1:{port}"], bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT)

    def __enter__(self) -> "JdbSession":
        self.read_until(f"VM Started.*{PROMPT}")
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def read_until(self, pattern: str) -> None:
        output = self.process.stdout
        assert output is not None
        text = ""
        while not re.search(pattern, text, re.DOTALL):
            is_ready = select.select([output], [], [], TIMEOUT_SECONDS)[0]
            if not is_ready or not (more := os.read(output.fileno(), 4096)):
                raise AssertionError(f"jdb never printed {pattern!r}, but:\n{text}")
            text += more.decode()

    def ask(self, command: str, answer: str) -> None:
        """Fails unless jdb prints the pattern `answer`."""
        assert self.process.stdin is not None
        self.process.stdin.write(f"{command}\n".encode())
        self.read_until(f"{answer}(.*{PROMPT}|(?<=exited))")
