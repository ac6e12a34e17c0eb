"""Code is stored and restored under an agent, and never for other bytes than it was compiled from."""

import subprocess
import unittest
import zipfile

from store_support import CLASSES, HERE, JDK, PROBES, QUICK, Run, StoreTest, program

OTHER_HELPER = "class Helper { static int step(int x) { return x * 5; } }"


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


if __name__ == "__main__":
    unittest.main()
