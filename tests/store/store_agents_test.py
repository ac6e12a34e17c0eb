"""Code is stored and restored under an agent, and never for other bytes than it was compiled from."""

import subprocess
import unittest
import zipfile

from store_support import BASE, CLASSES, HERE, JDK, PROBES, QUICK, Run, StoreTest, program

OTHER_HELPER = "class Helper { static int step(int x) { return x * 5; } }"
STAGE = """
    public class Stage1 implements java.util.function.IntUnaryOperator {{
        public Stage1() throws Exception {{ Patcher.redefine(Stage1.class); }}
        static int step{0}(int x) {{ return x + 1; }}
        static int step{1}(int x) {{ return x * {2}; }}
        public int applyAsInt(int x) {{ return step{0}(x) - step{1}(x); }}
    }}"""


class UnderAnAgent(StoreTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "Helper.java").write_text(OTHER_HELPER)
        subprocess.run([JDK / "bin/javac", "-d", ".", HERE / "Patcher.java", "Helper.java"], cwd=self.folder,
                       check=True)
        with zipfile.ZipFile(self.folder / "patcher.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Patcher\nCan-Redefine-Classes: true\n")
            for file in self.folder.glob("Patcher*.class"):
                jar.write(file, file.name)

    def run_patched(self, patch: str) -> Run:
        agent = f"-javaagent:{self.folder}/patcher.jar={patch}"
        return self.run_vm(*QUICK, arguments=(agent, *program()))

    def assert_compiles(self, run: Run, compiled: set[str]) -> None:
        self.assertEqual((run.methods("compiled"), run.methods("restored")), (compiled, PROBES - compiled))

    def check_added_changed_and_removed(self, how: str) -> None:
        self.assert_compiles(self.run_vm(*QUICK), PROBES)
        for folder in CLASSES / "Helper", self.folder:
            self.assert_compiles(self.run_patched(f"{how}:{folder}/Helper.class"), {"callee"})
            self.assert_compiles(self.run_patched(f"{how}:{folder}/Helper.class"), set())
        self.assertLessEqual(self.run_vm(*QUICK).methods("compiled"), {"callee"})

    def test_a_class_that_is_transformed_as_it_loads(self) -> None:
        self.check_added_changed_and_removed("load")

    def test_a_class_that_is_redefined(self) -> None:
        self.check_added_changed_and_removed("redefine")

    def test_the_compiled_method_is_itself_redefined(self) -> None:
        self.run_vm(*QUICK)
        for compiled in {"body"}, set[str]():
            self.assert_compiles(self.run_patched(f"redefine:{CLASSES}/Own/Own.class"), compiled)
        self.assert_compiles(self.run_vm(*QUICK), set())

    def test_numbered_twins_that_are_redefined_alike_keep_their_methods_apart(self) -> None:
        """The twins have one fingerprint, but `step1` comes first in one and second in the other."""
        for name, blanks in ("first", (1, 2, 3)), ("twin", (2, 1, 3)), ("new", (1, 2, 7)):
            (self.folder / "Stage1.java").write_text(STAGE.format(*blanks))
            subprocess.run([JDK / "bin/javac", "-d", name, "Stage1.java"], cwd=self.folder, check=True)
        agent = f"-javaagent:{self.folder}/patcher.jar=asked:{self.folder}/new/Stage1.class"
        for name in "first", "twin":
            arguments = agent, "-cp", str(BASE), "Generator", str(self.folder / name), "Stage1"
            run = self.run_vm(*QUICK[:2], "-XX:CompileOnly=Stage1::step*", "-XX:Tiers=quick",
                              arguments=arguments)
            self.assertEqual(run.methods("compiled"), {"step1", "step2"})


if __name__ == "__main__":
    unittest.main()
