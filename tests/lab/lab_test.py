"""The commands of jkiln-lab, and the policies, eviction and events that they rest on."""

import csv
import json
import re
import subprocess
import unittest
from pathlib import Path

from lab_support import BUILD, CLASSES, EXACT, HOSTILE_NAME, JDK, PROGRAM, SOURCES, LabTest, troubled_run


class Compare(LabTest):
    def test_times_each_tier_with_intervals(self) -> None:
        rows = self.rows("compare", "--runs", "2", "--tiers", "interpreter,quick", "--", *PROGRAM)
        self.assertEqual([(row["vm"], row["output"]) for row in rows],
                         [("HotSpot", "agrees"), ("interpreter", "agrees"), ("quick", "agrees")])
        quick = rows[2]
        self.assertTrue(0 < quick["secondsLow"] <= quick["seconds"] <= quick["secondsHigh"])
        self.assertAlmostEqual(quick["speedUpOverInterpreter"], rows[1]["seconds"] / quick["seconds"])

    def test_fails_if_outputs_differ(self) -> None:
        message = self.error("compare", "--runs", "1", "--tiers", "all", "--", *PROGRAM, "java.vm.name")
        self.assertIn("under all tiers line 1 of the output differs", message)

    def test_shows_why_a_program_fails(self) -> None:
        self.assertIn("Could not find or load main class", self.error("compare", "--", "Absent"))
        self.assertIn("cannot run /absent", self.error("compare", "--against", "/absent", "--", "A"))


class Sweep(LabTest):
    def test_runs_every_policy_to_the_same_output(self) -> None:
        rows = self.rows("sweep", "--runs", "1", "--", "-Xbatch", *PROGRAM)
        self.assertEqual([row["policy"] for row in rows],
                         ["threshold", "tiered", "sampling", "cost-benefit", "replay"])
        self.assertTrue(all(row["quick"] + row["llvm"] > 0 for row in rows))

    def test_varies_a_parameter(self) -> None:
        rows = self.rows("sweep", "--runs", "1", "--policy", "threshold", "--parameter", "calls", "--range",
                         "1e3:1e9:2", "--", "-Xbatch", "-XX:CompileOnly=Subject::mix", *PROGRAM)
        self.assertEqual([(row["policy"], row["llvm"]) for row in rows],
                         [("threshold,calls=1000", 1), ("threshold,calls=1e+09", 0)])

    def test_refuses_a_bad_policy_before_any_run(self) -> None:
        result = self.lab("sweep", "--policy", "tiered", "--policy", "fast", "--", *PROGRAM, status=1)
        self.assertTrue(result.stderr.startswith("jkiln-lab: error: Unknown policy 'fast'"))


class Explain(LabTest):
    def test_tells_of_decisions_inlining_and_deoptimization(self) -> None:
        story = self.lab("explain", self.log, "Subject.hot").stdout
        self.assertRegex(story, r"queued it for LLVM: its counts came to [\d.]+ times the threshold")
        self.assertIn("inlined Subject::mix(I)I", story)
        self.assertIn("The llvm code deoptimized", story)

    def test_names_the_guess_and_the_class_that_broke_it(self) -> None:
        log = self.record("Subject", *EXACT, "-XX:SkipPasses=hoistFromLoops,shareExits")
        classes = re.findall(r"llvm code deoptimized.*guessed a (Subject\S+), and met a (Subject\S+)\.",
                             self.lab("explain", log, "hot").stdout)
        self.assertEqual(len(set(classes[0])), 2)

    def test_tells_why_a_method_was_not_compiled(self) -> None:
        story = self.lab("explain", self.log, "Subject::cold(I)I").stdout
        self.assertIn("1 call and 0 turns", story)
        self.assertIn("It was never compiled: it ran too little", story)
        self.assertIn("no method A.absent ran", self.error("explain", self.log, "A.absent"))

    def test_names_the_option_that_excluded_a_method(self) -> None:
        for option in ("-XX:CompileExclude=Subject::hot", "-XX:CompileCommand=exclude,Subject.hot",
                       "-XX:CompileOnly=Subject::mix"):
            log = self.record("Subject", "-XX:CompileExclude=Other", option)
            story = self.lab("explain", log, "hot").stdout
            self.assertIn(f"It was never compiled: the option {option} excluded it.", story)

    def test_tells_what_happened_at_each_place(self) -> None:
        story = self.lab("explain", self.record("Sums", *EXACT, "-XX:CompileOnly=Sums"), "Sums.main").stdout
        for text in (r"Did not inline Sums::mix\(JI\)J: this tier inlines only the smallest.*\(profiling\)",
                     r"Inlined Sums::mix\(JI\)J: it is small \(llvm\)",
                     r"Did not inline Sums\$Op::apply\(I\)I: the call is megamorphic",
                     r"The new Sums\$Pair is never allocated",
                     r"The new java.lang.StringBuilder escapes: it is stored in the field sink",
                     r"The check for .* is made once, ahead of the loop",
                     r"The loop is not vectorized: call instruction"):
            self.assertRegex(story, text)
        self.assertRegex(self.lab("explain", "log", "total").stdout, r"loop is vectorized \(vectorization")

    def test_stored_code_has_its_inlining_tree(self) -> None:
        for _ in range(2):
            self.record("Subject", *EXACT, "-XX:CodeStore=code.db")
        self.assertRegex(self.lab("explain", "log", "hot").stdout,
                         r"The store had \d+ bytes of llvm code.*\n( {18}.*\n)* +inlined Subject::mix")

    def test_keeps_apart_the_methods_of_two_loaders(self) -> None:
        rows = self.rows("report", self.record("Twins", *EXACT))
        twins = sorted(row["method"] for row in rows if row["method"].startswith("Subject::cold"))
        self.assertEqual([name.partition(" @")[0] for name in twins],
                         ["Subject::cold(I)I of 'first'", "Subject::cold(I)I of 'second'"])


class Report(LabTest):
    def test_ranks_troubles_by_the_time_at_stake(self) -> None:
        lines = self.lab("report", self.write_log("log", troubled_run()), "-o", "page").stdout.splitlines()
        expected = [r"Flapping::run\(\)V takes the most time: about 400 ms \(100 samples\)",
                    "Flapping.* keeps deoptimizing: it left compiled code 75 times and lost it 3 times",
                    "Refused.* was refused by LLVM: too large",
                    "Stale.* declined 1 time: the class a.Helper is not the one"]
        for line, pattern in zip(lines, expected, strict=True):
            self.assertRegex(line, pattern)

    def test_counts_are_integers(self) -> None:
        self.assertIsInstance(self.rows("report", self.log)[0]["calls"], int)
        self.assertIsInstance(self.rows("simulate", self.log, "--policy", "tiered")[0]["llvm"], int)

    def test_a_missing_source_path_is_named(self) -> None:
        self.assertIn("names absent", self.error("report", self.log, "--source-path", "absent"))


class PlugIn(LabTest):
    def build(self, source: Path) -> None:
        subprocess.run(["clang-22", "-shared", "-fPIC", "-Wall", "-Werror", f"-I{SOURCES}/../../jit/policy",
                        "-o", self.folder / "policy.so", source], check=True)

    def test_the_example_runs_in_the_vm_and_the_simulator(self) -> None:
        self.build(SOURCES / "../../examples/stopwatch.c")
        log = self.record("Subject", "-Xbatch", "-XX:Policy=./policy.so,counts=700")
        story = self.lab("explain", log, "hot")
        self.assertRegex(story.stdout, r"queued it for the quick compiler: its count was .*limit of 700")
        _, soon, never = self.rows("simulate", self.log, "--policy", "./policy.so", "--policy",
                                   "./policy.so,counts=1e15")
        self.assertGreater(soon["quick"], never["quick"])

    def test_what_is_wrong_is_named(self) -> None:
        def error(policy: str) -> str:
            return self.error("simulate", self.log, "--policy", policy)

        self.assertIn("./policy.so: cannot open", error("./policy.so,millis=1"))
        self.build(SOURCES / "../../examples/stopwatch.c")
        self.assertIn("there is no key 'speed'; the keys are counts, millis", error("./policy.so,speed=1"))
        later = self.folder / "later.c"
        later.write_text("#include <jkiln_policy.h>\nconst struct JkilnPolicy jkilnPolicy = {.version = 99};")
        self.build(later)
        self.assertIn("is of version 99", error("./policy.so"))


class Simulate(LabTest):
    def test_predicts_the_compilations_of_another_threshold(self) -> None:
        rows = self.rows("simulate", self.log, "--list", "--policy", "threshold,calls=100", "--policy",
                         "threshold,calls=1e12,loops=1e12,osr=1e12")
        self.assertIn("Subject::hot(LSubject$Shape;I)I", [row["method"] for row in rows])
        self.assertEqual({row["policy"] for row in rows}, {"threshold,calls=100"})

    def test_stretches_samples_by_the_speeds_of_the_levels(self) -> None:
        log = self.write_hostile_log()
        _, never = self.rows("simulate", log, "--policy", "sampling,calls=1e9,millis=1e9")
        self.assertGreater(never["seconds"], 0.61)


class Logs(LabTest):
    def test_one_that_is_cut_off_opens(self) -> None:
        (self.folder / "cut").write_bytes(self.log.read_bytes()[:-10])
        result = self.lab("explain", "cut", "Subject.hot")
        self.assertIn("cut is cut off", result.stderr)
        self.assertIn("compiled by LLVM", result.stdout)

    def test_one_saved_by_an_editor_reads_the_same(self) -> None:
        (self.folder / "saved").write_bytes(b"\xef\xbb\xbf" + self.log.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.rows("explain", "saved", "hot"), self.rows("explain", self.log, "hot"))

    def test_other_files_are_refused(self) -> None:
        (self.folder / "later").write_text('{"event":"started","format":99}\n')
        self.assertIn("of format 99", self.error("report", "later"))
        self.assertIn("is not an event log", self.error("report", CLASSES / "Subject.class"))
        self.assertIn("cannot read absent: No such file", self.error("report", "absent"))

    def test_a_page_never_replaces_its_log(self) -> None:
        log = self.write_hostile_log()
        self.assertIn("would replace the log", self.error("report", log, "-o", log))

    def test_names_stay_text_in_csv(self) -> None:
        text = self.lab("report", "--csv", self.write_hostile_log()).stdout
        slow, hostile = csv.DictReader(text.splitlines())
        self.assertEqual((hostile["method"], hostile["payback"]), ("'" + HOSTILE_NAME, "wasted"))
        self.assertGreater(float(slow["missedMs"]), 400)


class Dump(LabTest):
    def test_shows_a_class_as_javap_does(self) -> None:
        for name in ("Sample", "Sample$1", "Sample$Dot", "Sample$Note", "Sample$Shape", "java.lang.Math"):
            with self.subTest(name):
                theirs = subprocess.check_output([JDK / "bin/javap", "-J-Dfile.encoding=UTF-8", "-v", "-p",
                                                  "-cp", CLASSES, name], encoding="utf-8")
                # In one place javap leaves the slashes in a name.
                theirs = theirs.replace("throws E, java/io/IOException", "throws E, java.io.IOException")
                ours = self.lab("dump", "-c", CLASSES, name).stdout
                self.assertEqual(ours.splitlines()[1:], theirs.splitlines()[4:])

    def test_shows_a_method_from_bytecode_to_assembly(self) -> None:
        parts = self.rows("dump", "Subject.mix", "--", "-Xbatch", "-XX:Tiers=llvm", *PROGRAM)
        self.assertEqual([part["stage"] for part in parts],
                         ["bytecode", "llvm, as built", "llvm, lowered", "llvm, in the back end"])
        self.assertIn("iushr", parts[0]["text"])
        self.assertIn("UShr", parts[1]["text"])
        self.assertRegex(parts[3]["text"], r"(?s)lshr i32.*\n\tret")

    def test_names_what_is_missing(self) -> None:
        self.assertIn("Absent names no class", self.error("dump", "Absent"))
        self.assertIn("has no method absent", self.error("dump", "java.lang.Math.absent"))


class Eviction(LabTest):
    def output_of(self, *command: str | Path) -> bytes:
        return subprocess.check_output(command, cwd=self.folder, timeout=600)

    def test_phases_that_need_five_times_the_cache_run_within_it(self) -> None:
        cache_bytes = 128 * 1024
        steps = "".join(f"a[{step % 8}] += a[(n + {step}) & 7] * (n | {step});" for step in range(60))
        methods = "".join(f"static void m{index}(int[] a, int n) {{ {steps} }}\n" for index in range(400))
        phases = "".join(f"for (int n = 0; n < 400; n++) {{ m{index}(a, n); always(a); }}\n"
                         for index in [*range(400), 0])
        (self.folder / "Phases.java").write_text(f"""public class Phases {{ {methods}
            static void always(int[] a) {{ a[0]++; }}
            public static void main(String[] args) {{
                int[] a = new int[8]; {phases} System.out.println(java.util.Arrays.toString(a));
            }} }}""")
        self.output_of(JDK / "bin/javac", "Phases.java")
        options = ["-Xbatch", "-XX:Tiers=quick", "-XX:Policy=threshold,calls=100,early=1", "-XX:EventLog=log",
                   f"-XX:ReservedCodeCacheSize={cache_bytes}", "-XX:CompileOnly=Phases",
                   "-XX:CompileExclude=*::main", "-XX:CodeStore=off"]
        self.assertEqual(self.output_of(BUILD / "bin/jkiln", *options, "Phases"),
                         self.output_of(JDK / "bin/java", "Phases"))

        events = [json.loads(line) for line in (self.folder / "log").read_text().splitlines()]
        compiled = [event for event in events if event["event"] == "compiled"]
        self.assertGreater(sum(event["codeBytes"] for event in compiled), 5 * cache_bytes)
        self.assertLessEqual(max(event["cacheUsedBytes"] for event in compiled), cache_bytes)
        names = [event["method"].partition("(")[0] for event in compiled]
        self.assertEqual((names.count("Phases::m0"), names.count("Phases::always")), (2, 1))

    def test_stress_evicts_and_changes_no_result(self) -> None:
        options = ["-Xbatch", "-XX:Stress=evict,every=20", "-XX:EventLog=log", "-XX:CodeStore=off"]
        self.assertEqual(self.output_of(BUILD / "bin/jkiln", *options, *PROGRAM),
                         self.output_of(JDK / "bin/java", *PROGRAM))
        self.assertIn('"event":"evicted"', (self.folder / "log").read_text())


if __name__ == "__main__":
    unittest.main()
