"""The pages of jkiln-lab, in headless Chromium."""

import html
import json
import os
import re
import subprocess
import unittest
from typing import Any

from lab_support import HOSTILE_NAME, PROGRAM, LabTest

CHROMIUM = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
            "--disable-background-networking", "--disable-component-update",
            *(["--no-sandbox"] if os.geteuid() == 0 else [])]
PROBE = """<script>
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const names = () => all('td.name', all('table')[0]).map((cell) => cell.title);
const press = (text) => all('button').find((button) => button.textContent.startsWith(text)).click();
document.title = JSON.stringify((() => { %s })());
</script>"""


class Pages(LabTest):
    def evaluate(self, script: str) -> Any:
        """The result of `script`, run after the page's own."""
        page = self.folder / "page.html"
        page.write_text(page.read_text(encoding="utf-8") + PROBE % script, encoding="utf-8")
        command = [*CHROMIUM, f"--user-data-dir={self.folder}/profile", "--dump-dom", page.as_uri()]
        document = subprocess.check_output(command, stderr=subprocess.DEVNULL, encoding="utf-8", timeout=300)
        return json.loads(html.unescape(re.findall("<title>(.*?)</title>", document)[0]))

    def test_two_runs_stand_side_by_side(self) -> None:
        self.lab("report", self.log, self.log, "-o", "page.html")
        charts, tree = self.evaluate("""
            const search = all('input')[0];
            search.value = 'subject::hot';
            search.oninput();
            press('Subject::hot');
            return [Object.keys(Chart.instances).length, all('dialog')[0].textContent];""")
        self.assertEqual(charts, 8)
        self.assertRegex(tree, r"inlined \(\w+, ×[\d.]+\) Subject::mix")
        self.assertIn("Deoptimized at", tree)

    def test_the_table_sorts_and_names_stay_text(self) -> None:
        self.lab("report", self.write_hostile_log(), "-o", "page.html")
        by_time, by_cost, images = self.evaluate("""
            const byTime = names();
            press('Compile');
            press('=1+1');
            return [byTime, names(), all('img').length];""")
        self.assertEqual(by_time, ["Plain::slow()V", HOSTILE_NAME])
        self.assertEqual(by_cost, by_time[::-1])
        self.assertEqual(images, 0)

    def test_a_sweep_is_plotted(self) -> None:
        self.lab("sweep", "--runs", "2", "--policy", "tiered", "--policy", "sampling", "-o", "page.html",
                 "--", *PROGRAM)
        self.assertEqual(self.evaluate("return Chart.instances[0].data.labels;"), ["tiered", "sampling"])


if __name__ == "__main__":
    unittest.main()
