"""The pages of jkiln-lab, in headless Chromium."""

import html
import json
import os
import re
import subprocess
import unittest
from pathlib import Path
from typing import Any

from lab_support import EXACT, HEADER, HOSTILE_NAME, PROGRAM, SOURCES, LabTest, samples, troubled_run

CHROMIUM = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
            "--disable-background-networking", "--disable-component-update", "--virtual-time-budget=600000",
            *(["--no-sandbox"] if os.geteuid() == 0 else [])]
PROBE = """<script>
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const part = (heading) => all('section').find((each) => each.firstChild.textContent === heading);
const cells = (heading) => all('tr', all('table', part(heading))[0]).slice(1)
  .map((row) => all('td', row).map((cell) => cell.textContent));
const press = (text) => all('button').find((button) => button.textContent.startsWith(text)).click();
function search(text, heading = 'Methods') {
  const input = all('input', part(heading))[0];
  input.value = text;
  input.oninput();
  return cells(heading);
}
// The dialog of the first method that the search finds, with every fold open.
async function open(text) {
  all('dialog').forEach((dialog) => dialog.remove());
  search(text);
  await all('button.method', part('Methods'))[0].onclick();
  for (let folds; (folds = all('dialog details:not([open])')).length !== 0;) {
    folds.forEach((fold) => Object.assign(fold, {open: true}).ontoggle());
  }
  return all('dialog')[0];
}
(async () => { %s })().then((result) => document.title = JSON.stringify(result));
</script>"""
LEVEL, COMPILE, PAYBACK = 6, 7, 8


class PageTest(LabTest):
    def evaluate(self, script: str) -> Any:
        """The result of `script`, run after the page's own."""
        page = self.folder / "probed.html"
        page.write_bytes((self.folder / "page.html").read_bytes() + (PROBE % script).encode())
        command = [*CHROMIUM, f"--user-data-dir={self.folder}/profile", "--window-size=1280,900",
                   "--dump-dom", page.as_uri()]
        document = subprocess.check_output(command, stderr=subprocess.DEVNULL, encoding="utf-8", timeout=300)
        return json.loads(html.unescape(re.findall("<title>(.*?)</title>", document)[0]))

    def report(self, *arguments: str | Path) -> None:
        self.lab("report", *arguments, "-o", "page.html")


class RealRuns(PageTest):
    def test_an_inlined_method_and_its_line_come_first(self) -> None:
        self.report(self.record("Sums", "-XX:+EventLogCode"), "--source-path", SOURCES)
        findings, lines, flame, roots, hottest, text = self.evaluate("""
            const findings = all('li', part('Findings')).map((item) => item.textContent);
            const flame = all('.flame .inlined').map((box) => box.title);
            const roots = all('.flame button').filter((box) => box.offsetTop === 0).map((box) => box.title);
            const dialog = await open('Sums.mix');
            const hottest = all('.hottest', dialog).map((row) => row.textContent);
            return [findings, cells('Lines'), flame, roots, hottest, dialog.textContent];""")
        line = (SOURCES / "Sums.java").read_text().partition("return doubled")[0].count("\n") + 1
        self.assertRegex(findings[0], rf"^Sums.mix\(long, int\) takes.*Sums.java:{line},.*in Sums::main")
        self.assertEqual((lines[0][0], lines[0][3]), ("Sums.mix(long, int)", f"Sums.java:{line}"))
        self.assertRegex(" ".join(flame), r"Sums.mix\(long, int\): \d+ ms, inlined in llvm code")
        self.assertEqual([name for name in roots if "Lambda" in name], [])
        self.assertIn("return doubled", hottest[0])
        self.assertRegex(hottest[1], "ldiv|lrem")
        self.assertRegex(text, r"Machine code: llvm code, inlined in Sums::main.*div")

    def test_quick_code_is_disassembled_and_a_source_reads_the_same_however_it_was_saved(self) -> None:
        log = self.record("Sums", "-XX:+EventLogCode", "-XX:Tiers=quick")
        views = []
        source = (SOURCES / "Sums.java").read_bytes()
        for saved in (source, b"\xef\xbb\xbf" + source.replace(b"\n", b"\r\n"), source.replace(b"\n", b"\r")):
            (self.folder / "Sums.java").write_bytes(saved)
            self.report(log, "--source-path", self.folder)
            views.append(self.evaluate("return (await open('Sums.main')).textContent;"))
        self.assertRegex(views[0], r"(?s)\.apply\(i\);.*is megamorphic.*Machine code: quick code.*(call|blr)")
        self.assertEqual(views[1:], views[:2])

    def test_a_method_has_the_words_of_explain(self) -> None:
        for _ in range(2):
            self.record("Subject", *EXACT, "-XX:CodeStore=code.db")
        for log, origin in ((self.log, "compiled by LLVM"), (self.folder / "log", "The store had")):
            self.report(log)
            text = self.evaluate("return (await open('Subject.hot')).textContent;")
            self.assertRegex(text, rf"{origin}.*inlined Subject::mix")
            for row in self.rows("explain", log, "Subject.hot"):
                if not row["text"].startswith("At bytecode"):
                    self.assertIn(row["text"], text)

    def test_a_sweep_has_its_intervals_runs_and_program(self) -> None:
        self.lab("sweep", "--runs", "2", "--policy", "tiered", "--policy", "sampling", "-o", "page.html",
                 "--", *PROGRAM)
        labels, tooltip, rows = self.evaluate("""
            const {data, options} = Chart.instances[0].config;
            const tooltip = options.plugins.tooltip.callbacks.label({dataset: {label: 'x'}, raw: [1 / 3, 1]});
            return [data.labels, tooltip, cells('Figures')];""")
        self.assertEqual((labels, tooltip), (["tiered", "sampling"], "x: 0.333 to 1.000"))
        self.assertRegex(rows[0][1], r"^\d+\.\d{3} \[\d+\.\d{3}, \d+\.\d{3}\]$")
        self.assertEqual(rows[0][-2:], ["2", " ".join(PROGRAM)])


class Troubles(PageTest):
    def setUp(self) -> None:
        super().setUp()
        calm = [*HEADER, *samples(3, "a.Flapping::run()V", "llvm"), {"event": "ended", "ms": 100}]
        self.report(self.write_log("troubled", troubled_run()), self.write_log("calm", calm))

    def test_a_search_takes_any_spelling_and_finds_a_method_that_only_counted(self) -> None:
        found, story = self.evaluate("""
            const spellings = ['HashMap.getNode', 'HashMap.getNode ', 'hashmap::getnode', 'getNode HashMap'];
            return [spellings.map((text) => search(text).map((row) => row[0])),
              (await open('getNode')).textContent];""")
        self.assertEqual(found, [["HashMap.getNode(Object)"]] * 4)
        self.assertRegex(story, "300 calls.*did not earn it.*came to 0.3 times the threshold")

    def test_a_method_says_why_its_code_was_declined_or_deoptimized(self) -> None:
        stale, flapping = self.evaluate(
            "return [(await open('Stale')).textContent, (await open('Flapping')).textContent];")
        self.assertIn("was not used: the class a.Helper is not the one", stale)
        self.assertEqual(re.findall(r"bytecode (\d), 25 times: it had guessed a a.Circle, and met a a.Square",
                                    flapping), ["1", "2", "3"])

    def test_levels_and_payback(self) -> None:
        flapping, native, mixed, kept, story = self.evaluate("""
            const rows = ['Flapping', 'read([B', 'Mixed', 'Kept'].map((text) => search(text)[0]);
            return [...rows, (await open('Mixed')).textContent];""")
        self.assertEqual((flapping[LEVEL], native[LEVEL]), ("interpreter", "native"))
        self.assertEqual((kept[COMPILE], kept[PAYBACK]), ("0.0", ""))
        self.assertEqual(mixed[PAYBACK], "paid, 1 wasted")
        self.assertIn("paid on the whole, although 1 of its 2 compilations saved less than it cost", story)

    def test_names_are_whole_and_told_apart(self) -> None:
        names, cut = self.evaluate("""
            const names = search('Io.read').map((row) => row[0]).sort();
            search('');
            const cut = ['1280px', '390px'].map((width) => {
              document.documentElement.style.width = width;
              return all('td.name').filter((cell) => cell.scrollWidth > cell.clientWidth ||
                cell.getBoundingClientRect().right > parseInt(width)).length;
            });
            return [names, cut];""")
        self.assertEqual(names, ["Io.read(byte[], int)", "a.Io::read(Ljava/nio/ByteBuffer;)I",
                                 "b.Io::read(Ljava/nio/ByteBuffer;)I"])
        self.assertEqual(cut, [0, 0])

    def test_differences_say_how_sure_they_are(self) -> None:
        clear, chance = self.evaluate(
            "return ['Flapping', 'b.Io'].map((text) => search(text, 'Differences')[0].slice(1));")
        self.assertEqual(clear, ["388 ± 81", "differs", "400 (100)", "12 (3)"])
        self.assertEqual(chance, ["4 ± 8", "may be chance", "4 (1)", "0 (0)"])

    def test_the_charts_of_two_runs_share_their_scales(self) -> None:
        scales = self.evaluate("""
            await null;
            return Object.values(Chart.instances).map(({scales: {x, y}}) => [x.min, x.max, y.min, y.max]);""")
        self.assertEqual(len(scales), 8)
        self.assertEqual(scales[0::2], scales[1::2])


class Extremes(PageTest):
    def test_the_table_sorts_and_names_stay_text(self) -> None:
        self.report(self.write_hostile_log())
        by_time, by_cost, images = self.evaluate("""
            const names = () => all('td.name', part('Methods')).map((cell) => cell.title);
            const byTime = names();
            press('Compile');
            const byCost = names();
            await open('=1+1');
            return [byTime, byCost, all('img').length];""")
        self.assertEqual(by_time, ["Plain::slow()V", HOSTILE_NAME])
        self.assertEqual(by_cost, by_time[::-1])
        self.assertEqual(images, 0)

    def test_a_log_of_200_megabytes_makes_a_small_document(self) -> None:
        text = self.log.read_text()
        start, _, body = text.partition("\n")
        copies = 200_000_000 // len(text) + 1
        with (self.folder / "large").open("w") as log:
            print(start, file=log)
            for copy in range(copies):
                renamed = body.replace("Subject", f"Subject{copy}")
                log.write(re.sub(r'"id":(\d+)', rf'"id":{copy + 1}00\1', renamed))
        self.report("large")
        elements, story = self.evaluate(f"""
            const elements = all('*').length;
            return [elements, (await open('Subject{copies - 1}.hot')).textContent];""")
        self.assertLess(elements, 10_000)
        self.assertIn("compiled by LLVM", story)


if __name__ == "__main__":
    unittest.main()
