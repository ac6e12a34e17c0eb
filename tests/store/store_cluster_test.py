"""One store for many processes and machines: neighbours, shipped stores, baselines and merging."""

import contextlib
import fcntl
import json
import os
import platform
import shutil
import sqlite3
import struct
import subprocess
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from store_support import BASE, CLASSES, EXACT, JDK, PROBES, QUICK, TO_FORMAT_2, Run, StoreTest, program

NEIGHBOUR = ("-XX:Policy=threshold,calls=400", "-XX:Tiers=llvm", "-XX:CompileOnly=Neighbour::work",
             "-cp", str(BASE), "Neighbour")
WARM_CALLS, HOT_CALLS = 50, 1000
BASELINE = {"x86_64": "x86-64-v2", "aarch64": "armv8-a"}[platform.machine()]


class Neighbour:
    """A running VM that is told when to work."""

    def __init__(self, test: StoreTest, name: str, *options: str) -> None:
        self.test = test
        self.log = test.folder / name
        self.process = subprocess.Popen([test.jkiln, f"-XX:EventLog={self.log}", *options, *NEIGHBOUR],
                                        cwd=test.folder, env=test.environment, encoding="utf-8",
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        test.enterContext(self.process)
        test.addCleanup(self.process.kill)

    def work(self, calls: int) -> None:
        assert self.process.stdin is not None and self.process.stdout is not None
        print(calls, file=self.process.stdin, flush=True)
        expected = sum(x * 31 ^ x >> 3 for x in range(1, calls + 1))
        self.test.assertEqual(self.process.stdout.readline(), f"{expected}\n")

    def so_far(self, stderr: str = "") -> Run:
        lines = self.log.read_text().splitlines(keepends=True)
        return Run(stderr, [json.loads(line) for line in lines if line.endswith("\n")])

    def wait_until(self, has_happened: Callable[[Run], object]) -> None:
        deadline = time.monotonic() + 120
        while not has_happened(self.so_far()):
            self.test.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
            self.work(0)

    def finish(self) -> Run:
        stderr = self.process.communicate(timeout=120)[1]
        self.test.assertEqual(self.process.returncode, 0, stderr)
        return self.so_far(stderr)


def has_code(run: Run) -> bool:
    return bool(run.methods("compiled") | run.methods("restored"))


def waits_for_a_neighbour(run: Run) -> bool:
    return any(event["reason"] == "neighbour" for event in run.of_kind("decided"))


class Neighbours(StoreTest):
    def test_a_running_process_takes_up_what_another_compiles(self) -> None:
        idle, busy = Neighbour(self, "idle"), Neighbour(self, "busy")
        idle.work(WARM_CALLS)
        busy.work(HOT_CALLS)
        idle.wait_until(has_code)
        idle.work(HOT_CALLS)
        self.assertEqual((idle.finish().methods("compiled"), busy.finish().methods("compiled")),
                         (set(), {"work"}))

    def test_one_of_several_compiles_what_all_need(self) -> None:
        processes = [Neighbour(self, f"log{number}") for number in range(4)]
        for calls in 0, HOT_CALLS:
            for process in processes:
                process.work(calls)
        for process in processes:
            process.wait_until(has_code)
        self.assertEqual(sum(len(process.finish().of_kind("compiled")) for process in processes), 1)

    def test_what_a_neighbour_has_claimed_waits_until_the_claim_ends(self) -> None:
        self.run_vm(*QUICK)
        process = Neighbour(self, "waiting")
        with self.store.open("r+b") as store:
            every_claim = struct.pack("hhqqi", fcntl.F_WRLCK, os.SEEK_SET, 2**61, 0, 0)
            fcntl.fcntl(store, fcntl.F_OFD_SETLK, every_claim)
            process.work(HOT_CALLS)
            process.wait_until(waits_for_a_neighbour)
            self.assertFalse(has_code(process.so_far()))
        process.wait_until(has_code)
        self.assertEqual(process.finish().methods("compiled"), {"work"})
        self.assertIn("another process with the same store was compiling it",
                      self.tool("explain", "waiting", "Neighbour.work", name="jkiln-lab").stdout)

    def test_processes_that_run_together_count_as_one_run(self) -> None:
        processes = [Neighbour(self, f"log{number}") for number in range(3)]
        for process in processes:
            process.work(WARM_CALLS)
            process.wait_until(lambda run: run.of_kind("store"))
        for process in processes:
            process.work(HOT_CALLS)
            process.wait_until(has_code)
        for process in processes:
            process.finish()
        with contextlib.closing(sqlite3.connect(self.store)) as connection:
            self.assertEqual(connection.execute("SELECT runs FROM code").fetchall(), [(1,)])

    def test_a_store_that_a_later_build_migrates_meanwhile_is_left_alone(self) -> None:
        self.run_vm(*QUICK)
        process = Neighbour(self, "earlier")
        process.work(WARM_CALLS)
        process.wait_until(lambda run: run.of_kind("store"))
        with contextlib.closing(sqlite3.connect(self.store)) as connection:
            connection.executescript("ALTER TABLE code RENAME TO later; PRAGMA user_version = 1000")
            process.work(HOT_CALLS)
            process.wait_until(has_code)
            process.finish()
            self.assertEqual(connection.execute("SELECT count(*) FROM later").fetchone(), (len(PROBES),))


class Shipped(StoreTest):
    def test_it_serves_under_the_writable_store_and_is_never_written(self) -> None:
        self.tool("build", "-o", "app.db", "--", *QUICK, *program())
        (self.folder / "app.db").chmod(0o644)
        content = (self.folder / "app.db").read_bytes()
        changed = program(CLASSES / "Helper")
        first = self.run_vm(*QUICK, "-XX:ShippedCodeStore=app.db", arguments=changed)
        self.assertEqual((first.methods("restored"), first.methods("compiled")),
                         (PROBES - {"callee"}, {"callee"}))
        self.assertEqual([row["method"] for row in self.rows("list")], ["Probes::callee(I)I"])
        second = self.run_vm(*QUICK, "-XX:ShippedCodeStore=app.db", arguments=changed)
        self.assertEqual((second.methods("restored"), second.warnings()), (PROBES, []))
        self.assertEqual((self.folder / "app.db").read_bytes(), content)

    def test_it_serves_alone(self) -> None:
        self.tool("build", "-o", "app.db", "--", *QUICK, *program())
        run = self.run_vm(*QUICK, "-XX:ShippedCodeStore=app.db", "-XX:CodeStore=off")
        self.assertEqual((run.methods("restored"), self.store.exists()), (PROBES, False))

    def test_it_may_be_delivered_piece_by_piece_while_the_process_runs(self) -> None:
        trainer = Neighbour(self, "trainer", "-XX:CodeStore=trained.db", "-XX:+FinishCompilation")
        trainer.work(HOT_CALLS)
        trainer.finish()
        self.tool("merge", "-o", "whole.db", "trained.db")
        content = (self.folder / "whole.db").read_bytes()
        process = Neighbour(self, "log", "-XX:ShippedCodeStore=app.db")
        process.work(WARM_CALLS)
        (self.folder / "app.db").touch(0o644)
        with (self.folder / "app.db").open("wb", buffering=0) as delivered:
            delivered.write(content[:len(content) // 2])
            time.sleep(1.5)
            delivered.write(content[len(content) // 2:])
        process.wait_until(has_code)
        run = process.finish()
        self.assertEqual((run.methods("restored"), run.warnings()), ({"work"}, []))

    def test_its_profile_counts_where_the_writable_store_has_seen_less(self) -> None:
        (self.folder / "Rare.java").write_text("""
            public class Rare implements java.util.function.IntUnaryOperator {
                int turn = Integer.getInteger("turn");
                public int applyAsInt(int x) { return x == turn ? 7 : x; }
            }""")
        subprocess.run([JDK / "bin/javac", self.folder / "Rare.java"], check=True)

        def run(calls: int, turn: int, *options: str) -> Run:
            arguments = f"-Dturn={turn}", "-cp", str(BASE), "Generator", str(self.folder), "Rare"
            return self.run_vm("-Xbatch", f"-XX:Policy=threshold,calls={calls}",
                               "-XX:CompileOnly=Rare::applyAsInt", *options, arguments=arguments)

        run(800, 5, "-XX:Tiers=quick", "-XX:CodeStore=app.db")
        for shipped, deoptimized in ("off", {"applyAsInt"}), ("app.db", set()):
            own = f"-XX:CodeStore=over-{shipped}"
            run(100, -1, "-XX:Tiers=quick", own)
            late = run(400, 900, "-XX:Tiers=llvm", own, f"-XX:ShippedCodeStore={shipped}")
            self.assertEqual(late.methods("deoptimized"), deoptimized)

    def test_what_is_wrong_with_it_is_named(self) -> None:
        self.tool("build", "-o", "open.db", "--", *QUICK, *program())
        (self.folder / "open.db").chmod(0o666)
        (self.folder / "empty.db").touch(0o600)
        for name, cause in (("absent.db", "No such file"), ("empty.db", "is not a code store"),
                            ("open.db", "other users can write")):
            run = self.run_vm(*QUICK, "-XX:CodeStore=off", f"-XX:ShippedCodeStore={name}")
            [warning] = run.warnings()
            self.assertRegex(warning, f"without the shipped code store: .*{cause}")
            self.assertEqual(run.methods("restored"), set())
        self.assertFalse((self.folder / "absent.db").exists())

    def test_one_that_never_comes_is_named_at_the_exit(self) -> None:
        process = Neighbour(self, "log", "-XX:ShippedCodeStore=absent.db")
        process.work(HOT_CALLS)
        process.wait_until(has_code)
        self.assertRegex("".join(process.finish().warnings()), "cannot open absent.db")


class Baselines(StoreTest):
    def test_code_for_a_baseline_serves_a_better_processor(self) -> None:
        self.assertEqual(self.run_vm(*EXACT, f"-XX:Baseline={BASELINE}").methods("compiled"), PROBES)
        self.assertEqual(self.run_vm(*EXACT, "-XX:Tiers=llvm").methods("restored"), PROBES)

    def test_code_for_one_processor_does_not_serve_a_baseline(self) -> None:
        self.run_vm(*EXACT)
        run = self.run_vm(*EXACT, f"-XX:Baseline={BASELINE}")
        self.assertEqual((run.methods("restored"), set(run.declined().values())), (set(), {"other-machine"}))

    def test_an_unknown_one_is_refused(self) -> None:
        refused = self.tool("-XX:Baseline=vax", "-version", name="jkiln", status=1)
        self.assertRegex(refused.stderr, f"Unknown baseline 'vax'.*{BASELINE}")


class Merging(StoreTest):
    def train(self, name: str, *folders: Path) -> str:
        self.run_vm(*QUICK, f"-XX:CodeStore={name}", arguments=program(*folders))
        return name

    def test_the_result_serves_what_each_machine_ran(self) -> None:
        stores = self.train("a.db"), self.train("b.db", CLASSES / "Helper")
        self.tool("merge", "-o", "all.db", *stores)
        for folders in (), (CLASSES / "Helper",):
            run = self.run_vm(*QUICK, "-XX:CodeStore=all.db", arguments=program(*folders))
            self.assertEqual((run.methods("restored"), run.methods("compiled")), (PROBES, set()))

    def test_what_is_there_twice_is_kept_once(self) -> None:
        self.tool("merge", "-o", "all.db", self.train("a.db"), "a.db")
        self.tool("merge", "-o", "all.db", "all.db", "a.db")
        self.assertEqual(self.rows("stats", "all.db"), self.rows("stats", "a.db"))

    def test_many_machines_do_not_multiply_the_versions(self) -> None:
        stores = [self.train("0.db")]
        for number in range(1, 10):
            stores.append(shutil.copy(self.folder / "0.db", self.folder / f"{number}.db"))
            with contextlib.closing(sqlite3.connect(stores[-1])) as connection, connection:
                connection.execute("UPDATE code SET checksum = ?, runs = 0", [number])
        self.tool("merge", "-o", "all.db", *stores)
        self.assertEqual(len(self.rows("list", "all.db")), 4 * len(PROBES))
        self.assertEqual(self.run_vm(*QUICK, "-XX:CodeStore=all.db").methods("restored"), PROBES)

    def test_format_1_gives_its_profiles_and_no_code(self) -> None:
        [before] = self.rows("stats", self.train("old.db"))
        with contextlib.closing(sqlite3.connect(self.folder / "old.db")) as connection:
            connection.executescript(f"{TO_FORMAT_2} PRAGMA user_version = 1")
        (self.folder / "old.db").chmod(0o400)
        self.tool("merge", "-o", "all.db", "old.db")
        [after] = self.rows("stats", "all.db")
        self.assertEqual((after["quick"], after["profiles"]), (0, before["profiles"]))

    def test_a_bad_input_stays_as_it_is_and_leaves_no_output(self) -> None:
        whole = (self.folder / self.train("a.db")).read_bytes()
        bad = {"notes.txt": b"These are not the bytes of a database.", "cut.db": whole[:-8192],
               "copied.db": whole, "copied.db-wal": b"recent work"}
        for name, content in bad.items():
            (self.folder / name).write_bytes(content)
        (self.folder / "copied.db").chmod(0o400)
        for name, cause in (("notes.txt", "is not a code store"), ("absent.db", "No such file"),
                            ("cut.db", "is damaged"), ("copied.db", "has work in")):
            self.assertIn(cause, self.tool("merge", "-o", "all.db", "a.db", name, status=1).stderr)
        self.assertEqual(list(self.folder.glob("all.db*")), [])
        self.assertEqual({name: (self.folder / name).read_bytes() for name in bad}, bad)

    def test_a_writable_store_is_not_replaced(self) -> None:
        refused = self.tool("merge", "-o", self.train("own.db"), self.train("a.db"), status=1)
        self.assertIn("name another output", refused.stderr)

    def test_programs_can_be_left_out(self) -> None:
        other = Neighbour(self, "other", f"-XX:CodeStore={self.train('a.db')}", "-XX:+FinishCompilation")
        other.work(HOT_CALLS)
        other.finish()
        self.assertRegex(self.tool("merge", "-o", "all.db", "a.db").stdout, "(?s)Main.*Neighbour")
        self.tool("merge", "-o", "one.db", "--program", "Main", "a.db")
        self.assertNotIn(b"Neighbour", (self.folder / "one.db").read_bytes())
        self.assertEqual(len(self.rows("list", "one.db")), len(PROBES))
        refused = self.tool("merge", "-o", "none.db", "--program", "Mian", "a.db", status=1)
        self.assertIn("has the program Mian", refused.stderr)


class SerialNumbers(StoreTest):
    STAGE = """
        public class Stage{0} implements java.util.function.IntUnaryOperator {{
            Part{1} left{0} = new Part{1}();
            Part{2} right{0} = new Part{2}();
            static int add{0}(Part{1} left, Part{2} right) {{ return Part{1}.base + 10 * Part{2}.base; }}
            public int applyAsInt(int x) {{ return x + add{0}(left{0}, right{0}) + "{3}".length(); }}
        }}
        class Part{1} {{ static int base = 1; }}
        class Part{2} {{ static int base = 2; }}"""

    def run_stage(self, number: int, left: int, right: int, literal: str = "1") -> Run:
        folder = self.folder / f"stage{number}"
        folder.mkdir()
        (folder / f"Stage{number}.java").write_text(self.STAGE.format(number, left, right, literal))
        subprocess.run([JDK / "bin/javac", folder / f"Stage{number}.java"], check=True)
        return self.run_vm(*QUICK[:2], f"-XX:CompileOnly=Stage{number}::applyAsInt", "-XX:Tiers=quick",
                           arguments=("-cp", str(BASE), "Generator", str(folder), f"Stage{number}"))

    def test_classes_that_differ_only_in_them_share_code(self) -> None:
        self.assertEqual(self.run_stage(7, 8, 9).methods("compiled"), {"applyAsInt"})
        for run in self.run_stage(1234, 56, 7), self.run_stage(3, 9, 8):
            self.assertEqual((run.methods("restored"), run.methods("compiled")), ({"applyAsInt"}, set()))

    def test_two_names_do_not_match_one_name_that_is_there_twice(self) -> None:
        """Before Java 9 any method could write a final field of its own class, which is then no constant."""
        (self.folder / "Stage1.java").write_text("""
            class Root { static int field2; }
            public class Stage1 extends Root implements java.util.function.IntUnaryOperator {
                static final int field1 = Integer.parseInt("5");
                static int get() { return field1; }
                public int applyAsInt(int x) { if (x == 900) field2 = 7; return get(); }
            }""")
        subprocess.run([JDK / "bin/javac", "--release", "8", self.folder / "Stage1.java"], check=True)
        twin = Path(shutil.copytree(self.folder, self.folder / "twin")) / "Stage1.class"
        twin.write_bytes(twin.read_bytes().replace(b"field2", b"field1"))
        for folder in self.folder, twin.parent:
            run = self.run_vm(*QUICK[:2], "-XX:CompileOnly=Stage1::get", "-XX:Tiers=quick",
                              arguments=("-cp", str(BASE), "Generator", str(folder), "Stage1"))
            self.assertEqual(run.methods("compiled"), {"get"})

    def test_a_number_in_a_literal_is_none(self) -> None:
        self.run_stage(7, 8, 9)
        self.assertEqual(self.run_stage(6, 8, 9, literal="22").methods("restored"), set())


if __name__ == "__main__":
    unittest.main()
