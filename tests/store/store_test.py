"""Stored code is used where it is right, and nowhere else."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from store_support import BASE, BUILD, CLASSES, EXACT, JDK, PROBES, QUICK, Run, StoreTest, program


class Restoring(StoreTest):
    def test_a_second_run_compiles_nothing_and_does_not_load_llvm(self) -> None:
        first = self.run_vm(*EXACT)
        self.assertEqual((first.methods("compiled"), first.methods("restored")), (PROBES, set()))
        self.assertIn("LLVM loaded: true", first.stderr)
        second = self.run_vm(*EXACT)
        self.assertEqual((second.methods("compiled"), second.methods("restored")), (set(), PROBES))
        self.assertEqual({event["tier"] for event in second.of_kind("restored")}, {"llvm"})
        self.assertEqual((second.of_kind("deoptimized"), second.stderr), ([], "LLVM loaded: false\n"))

    def test_code_is_restored_in_the_background(self) -> None:
        self.run_vm(*QUICK)
        run = self.run_vm("-XX:Policy=threshold,calls=1e9,loops=1e9,osr=1e9",
                          arguments=("-Dturns=100000", *program()))
        self.assertIn("callee", run.methods("restored"))
        self.assertEqual(run.of_kind("compiled"), [])

    def test_off_leaves_no_file(self) -> None:
        self.run_vm(*QUICK, "-XX:CodeStore=off")
        self.assertFalse(self.store.parent.exists())

    def test_stored_code_deoptimizes_and_is_replaced(self) -> None:
        self.run_vm(*QUICK)
        turning = ("-Dturns=2000", "-Dpivot=900", *program())
        second = self.run_vm(*QUICK, arguments=turning)
        self.assertEqual([second.methods(kind) for kind in ("restored", "deoptimized", "compiled")],
                         [PROBES, {"guessing"}, {"guessing"}])
        third = self.run_vm(*QUICK, arguments=turning)
        self.assertEqual([third.methods(kind) for kind in ("restored", "deoptimized", "compiled")],
                         [PROBES, set(), set()])

    def test_a_profile_outlives_its_run(self) -> None:
        self.run_vm(*QUICK, arguments=("-Dpivot=100", *program()))
        # This run has seen only one way of the branch, but LLVM is told of both.
        run = self.run_vm(*EXACT, "-XX:Tiers=llvm", "-XX:PrintIR=Probes::guessing")
        self.assertEqual(run.declined()["callee"], "tier-off")
        self.assertNotIn("Guard unreached", run.of_kind("listed")[0]["text"])
        fresh = self.run_vm(*EXACT, "-XX:Tiers=llvm", "-XX:PrintIR=Probes::guessing", "-XX:CodeStore=off")
        self.assertIn("Guard unreached", fresh.of_kind("listed")[0]["text"])

    def test_counts_add_up_over_runs(self) -> None:
        short = ("-XX:Policy=threshold,calls=150000,early=0.5", "-XX:Tiers=quick", "-XX:+FinishCompilation",
                 "-XX:CompileOnly=Probes::guessing")
        arguments = ("-Dturns=100000", *program())
        self.assertEqual(self.run_vm(*short, arguments=arguments).methods("compiled"), set())
        self.assertEqual(self.run_vm(*short, arguments=arguments).methods("compiled"), {"guessing"})


class StaleCode(StoreTest):
    def setUp(self) -> None:
        super().setUp()
        self.run_vm(*QUICK)

    def assert_discards(self, run: Run, declined: dict[str, str]) -> None:
        self.assertEqual(run.declined(), declined)
        self.assertEqual(run.methods("compiled"), set(declined))
        self.assertEqual(run.methods("restored"), PROBES - set(declined))

    def test_a_changed_method(self) -> None:
        run = self.run_vm(*QUICK, arguments=program(CLASSES / "Own"))
        self.assertEqual((run.methods("compiled"), run.methods("restored")), ({"body"}, PROBES - {"body"}))

    def test_a_change_to_one_class_discards_only_what_depends_on_it(self) -> None:
        changes = {"Helper": "callee", "Limits": "constant", "Point": "layout", "Base": "inherited"}
        pristine = self.store.read_bytes()
        for name, probe in changes.items():
            with self.subTest(name):
                self.store.write_bytes(pristine)
                self.assert_discards(self.run_vm(*QUICK, arguments=program(CLASSES / name)),
                                     {probe: "changed-class"})

    def test_a_new_subclass(self) -> None:
        self.assert_discards(self.run_vm(*QUICK, arguments=("-Dshape=Square", *program())),
                             {"virtual": "new-subclass"})

    def test_each_order_of_the_class_path_keeps_its_own_code(self) -> None:
        self.run_vm(*QUICK, arguments=program(CLASSES / "Helper", BASE))
        for folders in ((BASE, CLASSES / "Helper"), (CLASSES / "Helper", BASE)):
            self.assertEqual(self.run_vm(*QUICK, arguments=program(*folders)).methods("restored"), PROBES)

    def test_the_same_name_in_two_loaders(self) -> None:
        run = self.run_vm(*QUICK, arguments=(*program(), str(BASE), str(CLASSES / "Helper")))
        callees = [event["event"] for event in run.events
                   if event["event"] in ("restored", "declined") and "::callee" in event["method"]]
        self.assertEqual(callees, ["restored", "declined"])

    def test_a_static_final_that_varies_is_no_longer_folded(self) -> None:
        self.assert_discards(self.run_vm(*QUICK, arguments=("-Dsalt=1", *program())),
                             {"salted": "changed-constant"})
        self.assert_discards(self.run_vm(*QUICK, arguments=("-Dsalt=2", *program())), {})

    def assert_other_machine(self, *options: str) -> None:
        run = self.run_vm(*QUICK, *options)
        self.assertEqual((run.methods("restored"), set(run.declined().values())), (set(), {"other-machine"}))

    def test_other_options(self) -> None:
        self.assert_other_machine("-XX:SkipPasses=placePolls")

    def test_another_build_of_the_vm(self) -> None:
        install: list[str | Path] = ["cmake", "--install", BUILD, "--prefix", self.folder]
        subprocess.run(install, check=True, capture_output=True)
        self.jkiln = self.folder / "bin/jkiln"
        self.assertEqual(self.run_vm(*QUICK).methods("restored"), PROBES)
        library = (self.folder / "lib/jkiln/libjvm.so").resolve()
        build_id_note = re.compile(rb"(\x03\0\0\0GNU\0)....", re.DOTALL)
        library.write_bytes(build_id_note.sub(rb"\1next", library.read_bytes(), count=1))
        self.assert_other_machine()

    def test_another_jdk(self) -> None:
        other = self.folder / "jdk"
        other.mkdir()
        for part in JDK.iterdir():
            if part.name != "release":
                (other / part.name).symlink_to(part)
        (other / "release").write_text((JDK / "release").read_text() + 'VENDOR="other"\n')
        self.environment["JAVA_HOME"] = str(other)
        self.assert_other_machine()

    def test_the_lab_tells_what_came_from_the_store(self) -> None:
        self.run_vm(*QUICK, arguments=program(CLASSES / "Helper"))
        self.assertIn("was not used: the class Helper is not the one that it was compiled for",
                      self.tool("explain", "log", "Probes.callee", name="jkiln-lab").stdout)
        self.assertIn("The store had", self.tool("explain", "log", "Probes.layout", name="jkiln-lab").stdout)
        table = self.tool("report", "log", "--csv", name="jkiln-lab").stdout
        self.assertIn('"changed-class","Probes::callee', table)
        self.assertIn('"restored","Probes::layout', table)


class Tool(StoreTest):
    def test_list_stats_and_clear(self) -> None:
        self.assertEqual((self.rows("list"), self.store.exists()), ([], False))
        self.run_vm(*QUICK)
        self.assertIn(("Main", "quick", "Probes::callee(I)I"),
                      [(row["program"], row["tier"], row["method"]) for row in self.rows("list")])
        [sums] = self.rows("stats")
        self.assertEqual((sums["program"], sums["quick"], sums["llvm"]), ("Main", len(PROBES), 0))
        self.assertGreater(sums["profiles"], len(PROBES))
        self.tool("clear")
        self.assertEqual((self.rows("stats"), self.run_vm(*QUICK).methods("restored")), ([], set()))

    def test_a_built_file_works_read_only_and_from_another_path(self) -> None:
        self.tool("build", "-o", "built.db", "--", *EXACT, *program())
        shipped = self.folder / "shipped ?#%"
        shutil.copytree(BASE, shipped / "classes")
        store = (self.folder / "built.db").rename(shipped / "app.db")
        content = store.read_bytes()
        shipped.chmod(0o555)
        self.addCleanup(shipped.chmod, 0o755)
        moved = ("-cp", str(shipped / "classes"), "Main")
        run = self.run_vm(*EXACT, f"-XX:CodeStore={store}", arguments=moved)
        self.assertEqual((run.methods("restored"), run.warnings()), (PROBES, []))
        self.assertEqual((store.read_bytes(), len(list(shipped.iterdir()))), (content, 2))

    def test_build_finishes_what_is_queued(self) -> None:
        self.tool("build", "-o", "built.db", "--", *EXACT[1:], "-XX:Tiers=llvm", *program())
        self.assertEqual(len(self.rows("list", "built.db")), len(PROBES))

    def test_build_keeps_what_it_cannot_replace(self) -> None:
        notes = self.folder / "notes.txt"
        notes.write_text("These are not the bytes of a database, and somebody wants them.")
        refused = self.tool("build", "-o", notes, "--", *program(), status=1)
        self.assertIn("is not a code store", refused.stderr)
        self.assertIn("status 1", self.tool("build", "-o", "built.db", "--", "Missing", status=1).stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["notes.txt"])
        self.assertIn("somebody wants them", notes.read_text())

    def test_a_missing_file_is_an_error(self) -> None:
        self.assertIn("No such file", self.tool("list", "absent.db", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
