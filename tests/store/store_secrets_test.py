"""What a run has computed stays out of the store, and the store out of the program's way."""

import contextlib
import fcntl
import sqlite3
import struct
import subprocess
import unittest
from pathlib import Path

from store_support import CLASSES, HERE, JDK, Run, StoreTest, compile_classes

NAMES = ("PLAIN", "REAL", "BOXED", "RECORD", "CAPTURED", "BOUND", "DIVISOR")
STORED = {"plain", "real", "boxed", "record", "captured", "bound", "text"}
OPTIONS = ("-Xbatch", "-XX:Policy=threshold,calls=400",
           "-XX:CompileOnly=" + ",".join(f"Secrets::{name}" for name in sorted({*STORED, "divided"})))
PROGRAM = ("-cp", str(CLASSES / "secrets"), "Secrets")


def setUpModule() -> None:
    compile_classes()
    subprocess.run([JDK / "bin/javac", "-d", CLASSES / "secrets", HERE / "Secrets.java"], check=True)


def spellings_of(number: int) -> list[bytes]:
    """As an immediate, and as the varint of a fact."""
    varint = bytearray()
    rest = 2 * number
    while rest >= 0x80:
        varint.append(rest & 0x7f | 0x80)
        rest >>= 7
    return [struct.pack("<Q", number), bytes(varint)]


class Secrets(StoreTest):
    def choose_secrets(self, seed: int) -> list[int]:
        numbers = [0x3f12_3456_789a_bcd0 + 0x0101_0101_0101 * (seed + index) for index in range(len(NAMES))]
        self.environment.update({name: f"{number:x}" for name, number in zip(NAMES, numbers)})
        self.environment["PASSWORD"] = f"QZJXKVW{seed}"
        return [*numbers, int.from_bytes(self.environment["PASSWORD"].encode(), "little")]

    def run_secrets(self, *options: str) -> Run:
        return self.run_vm(*OPTIONS, *options, arguments=PROGRAM)

    def assert_absent(self, numbers: list[int], *files: Path) -> None:
        content = b"".join(file.read_bytes() for file in files)
        self.assertEqual([f"{number:x}" for number in numbers
                          if any(spelling in content for spelling in spellings_of(number))], [])

    def test_stored_code_holds_none_and_serves_a_run_with_others(self) -> None:
        for seed, tier in enumerate(("quick", "llvm")):
            with self.subTest(tier):
                numbers = self.choose_secrets(seed)
                self.assertEqual(self.run_secrets(f"-XX:Tiers={tier}").methods("compiled"),
                                 {*STORED, "divided"})
                self.assert_absent(numbers, *self.store.parent.iterdir())
                self.choose_secrets(seed + 5)
                again = self.run_secrets(f"-XX:Tiers={tier}")
                # A divisor is worth more as a constant than its code is in the store.
                self.assertEqual((again.methods("restored"), again.methods("compiled")),
                                 (STORED, {"divided"}))

    def test_nor_does_a_file_for_shipping(self) -> None:
        numbers = self.choose_secrets(0)
        self.tool("build", "-o", "shipped.db", "--", *OPTIONS, *PROGRAM)
        self.assertTrue(self.rows("list", "shipped.db"))
        self.assert_absent(numbers, self.folder / "shipped.db")

    def test_format_1_loses_its_code_and_its_free_pages_and_keeps_its_profiles(self) -> None:
        live, freed = self.choose_secrets(0)[:2]
        self.store.parent.mkdir(0o700)
        self.store.touch(0o600)
        with contextlib.closing(sqlite3.connect(self.store, isolation_level=None)) as connection:
            connection.executescript((HERE / "format_1.sql").read_text())
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA secure_delete = OFF")
            for number, copies in ((freed, 50_000), (live, 10)):
                connection.execute("UPDATE records SET record = ?", [spellings_of(number)[0] * copies])
        self.assertEqual(self.run_secrets("-XX:Tiers=quick").warnings(), [])
        self.assert_absent([live, freed], *self.store.parent.iterdir())
        earlier = self.rows("stats")[0]
        self.assertEqual((earlier["program"], earlier["llvm"], earlier["profiles"]), ("Earlier", 0, 1))

    def test_locks_outlive_a_program_that_reads_the_files(self) -> None:
        self.choose_secrets(0)
        with subprocess.Popen([self.jkiln, *OPTIONS, "-XX:Tiers=quick", *PROGRAM, self.store.parent],
                              env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as vm:
            assert vm.stdout is not None
            self.assertEqual([vm.stdout.readline() for _ in range(2)][1], b"read\n")
            for suffix in ("", "-shm"):
                with open(f"{self.store}{suffix}", "r+b") as file, self.assertRaises(BlockingIOError):
                    fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


if __name__ == "__main__":
    unittest.main()
