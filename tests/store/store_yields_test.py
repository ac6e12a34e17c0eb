"""Stored code meets virtual threads. JAVA_HOME names JDK 21 or later."""

import subprocess
import unittest

from store_support import HERE, JDK, StoreTest

OPTIONS = ("-Xbatch", "-XX:Tiers=llvm", "-XX:Policy=threshold,calls=400", "-XX:CompileOnly=Yields::step",
           "-XX:CompileCommand=dontinline,Yields::pause")


class UnderAYield(StoreTest):
    def test_code_that_is_tied_to_one_thread_gives_way_once(self) -> None:
        subprocess.run([JDK / "bin/javac", "-d", self.folder, HERE / "Yields.java"], check=True)
        plain = ("-cp", str(self.folder), "Yields")
        self.assertEqual(self.run_vm(*OPTIONS, arguments=plain).methods("compiled"), {"step"})

        yielding = self.run_vm(*OPTIONS, arguments=(*plain, "yield"))
        self.assertEqual([event["reason"] for event in yielding.of_kind("invalidated")], ["yielded"])
        self.assertEqual(yielding.declined(), {"step": "one-thread"})
        self.assertEqual((len(yielding.of_kind("restored")), len(yielding.of_kind("compiled"))), (1, 1))
        self.assertEqual(self.run_vm(*OPTIONS, arguments=(*plain, "yield")).methods("compiled"), set())


if __name__ == "__main__":
    unittest.main()
