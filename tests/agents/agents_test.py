"""The ways of loading an agent, and what agents cost the rest of the VM.

JKILN_BUILD names the build folder, and JAVA_HOME the stock JDK.
"""

import json
import os
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from jdb_session import JdbSession

BUILD = Path(os.environ["JKILN_BUILD"]).resolve()
JDK = Path(os.environ["JAVA_HOME"])
RELEASE = int(re.findall(r'JAVA_VERSION="(\d+)', (JDK / "release").read_text())[0])
HERE = Path(__file__).resolve().parent
JKILN = BUILD / "bin/jkiln"
SPY = BUILD / "tests/libspy.so"
HOST = BUILD / "tests/agent-host.jar"
LAUNCHING_HOST = BUILD / "tests/agent-host-launching.jar"
MANIFEST = "Main-Class: Host\nPremain-Class: Host\nAgent-Class: Host\nCan-Redefine-Classes: true\n"
SPY_STARTS = ["spy: VMStart", "spy: VMInit"]
SPY_ENDS = ["spy: VMDeath", "spy: unloaded"]
TIMEOUT_SECONDS = 300

Word = str | Path


def setUpModule() -> None:
    with tempfile.TemporaryDirectory() as folder:
        classes, manifest = Path(folder, "classes"), Path(folder, "manifest")
        sources = HERE / "Host.java", HERE.parent / "java/support/Versions.java"
        subprocess.run([JDK / "bin/javac", "-g", "-d", classes, *sources], check=True)
        for jar, more in (HOST, ""), (LAUNCHING_HOST, "Launcher-Agent-Class: Host\n"):
            manifest.write_text(MANIFEST + more)
            subprocess.run([JDK / "bin/jar", "cfm", jar, manifest, "-C", classes, "."], check=True)


class AgentCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {"JAVA_HOME": str(JDK), "HOME": str(self.folder), "PATH": os.defpath}

    def run_command(self, *command: Word) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True,
                              encoding="utf-8", timeout=TIMEOUT_SECONDS)

    def lines_of(self, *options: str, task: str = "greet", jar: Path = HOST) -> list[str]:
        result = self.run_command(JKILN, *options, "-jar", jar, *task.split())
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout.splitlines()

    def start(self, task: str, *options: str) -> "subprocess.Popen[str]":
        process = subprocess.Popen([JKILN, *options, "-jar", HOST, task], cwd=self.folder,
                                   env=self.environment, encoding="utf-8", stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process


def read_until(process: "subprocess.Popen[str]", text: str) -> str:
    """The first line of its output that holds the text."""
    assert process.stdout is not None
    return next(line for line in process.stdout if text in line)


class AtTheStart(AgentCase):
    def assert_spies(self, options: str, *arguments: str) -> None:
        self.assertEqual(self.lines_of(*arguments),
                         [f"spy: loaded with {options}", *SPY_STARTS, "main", *SPY_ENDS])

    def test_each_form_of_a_native_agent(self) -> None:
        self.assert_spies("a=b,c", f"-agentpath:{SPY}=a=b,c")
        self.environment["LD_LIBRARY_PATH"] = str(SPY.parent)
        self.assert_spies("no options", "-agentlib:spy")
        self.assert_spies("a=b", "-Xrunspy:a=b")

    def test_java_agents_run_in_their_order(self) -> None:
        self.environment["JAVA_TOOL_OPTIONS"] = f"-javaagent:{HOST}=first"
        self.assertEqual(self.lines_of(f"-javaagent:{HOST}"),
                         ["premain with first", "premain with null", "main"])

    def test_an_agent_in_the_manifest(self) -> None:
        self.assertEqual(self.lines_of(jar=LAUNCHING_HOST), ["agentmain with ", "main"])

    def test_an_agent_that_cannot_start_is_named(self) -> None:
        for option, message in [("-javaagent:absent.jar", "JAR manifest missing : absent.jar"),
                                ("-agentlib:absent", "Could not find agent library absent"),
                                ("-agentpath:/absent.so", "Could not find agent library /absent.so"),
                                (f"-agentpath:{SPY}=fail", f"agent library failed to init: {SPY}"),
                                ("-agentlib:zip", "Could not find Agent_OnLoad")]:
            with self.subTest(option):
                result = self.run_command(JKILN, option, "-jar", HOST, "greet")
                self.assertEqual(result.returncode, 1)
                self.assertIn(message, result.stdout + result.stderr)

    def test_an_agent_supplies_native_methods(self) -> None:
        self.assertIn("42", self.lines_of(f"-agentpath:{SPY}", task="native"))

    def test_an_agent_hears_that_the_heap_is_exhausted(self) -> None:
        self.assertEqual(self.lines_of(f"-agentpath:{SPY}", "-Xmx32m", task="exhaust")[3:5],
                         ["spy: ResourceExhausted 3 Java heap space", "caught"])

    def test_quit_asks_an_agent_to_dump(self) -> None:
        process = self.start("wait", f"-agentpath:{SPY}")
        read_until(process, "ready")
        process.send_signal(signal.SIGQUIT)
        self.assertEqual(read_until(process, "spy:"), "spy: DataDumpRequest\n")


class Later(AgentCase):
    def load(self, *arguments: Word, options: tuple[str, ...] = ()) -> tuple[str, list[str], str]:
        """What jcmd prints, and the program's two outputs."""
        process = self.start("wait", *options)
        read_until(process, "ready")
        answer = self.run_command(JDK / "bin/jcmd", str(process.pid), "JVMTI.agent_load", *arguments)
        output, errors = process.communicate(timeout=TIMEOUT_SECONDS)
        self.assertEqual(process.returncode, 0, errors)
        return answer.stdout + answer.stderr, output.splitlines(), errors

    def test_a_native_agent(self) -> None:
        answer, lines, errors = self.load(SPY, "late")
        self.assertIn("return code: 0", answer)
        self.assertEqual(lines, ["spy: attached with late", *SPY_ENDS])
        self.assertEqual("loaded dynamically" in errors, RELEASE >= 21)

    def test_a_java_agent(self) -> None:
        _, lines, errors = self.load(HOST, "late")
        self.assertEqual(lines, ["agentmain with late"])
        self.assertEqual("loaded dynamically" in errors, RELEASE >= 21)

    def test_the_option_silences_the_warnings(self) -> None:
        for agent in SPY, HOST:
            self.assertEqual(self.load(agent, options=("-XX:+EnableDynamicAgentLoading",))[2], "")

    def test_the_option_forbids_it(self) -> None:
        answer, lines, _ = self.load(SPY, options=("-XX:-EnableDynamicAgentLoading",))
        self.assertIn("Dynamic agent loading is not enabled", answer)
        self.assertEqual(lines, [])

    def test_a_failure_leaves_the_program_running(self) -> None:
        self.assertIn("Could not find agent library /absent.so", self.load("/absent.so")[0])
        self.assertIn("return code: -1", self.load(SPY, "fail")[0])

    def test_attaching_to_oneself_needs_the_property(self) -> None:
        self.assertIn("Can not attach to current VM",
                      self.run_command(JKILN, "-jar", HOST, "attach", HOST).stderr)
        self.assertEqual(self.lines_of("-Djdk.attach.allowAttachSelf=true", task=f"attach {HOST}"),
                         ["agentmain with self"])


def history_of(method: str, log: Path) -> list[str]:
    """It leaves out the code that counts, which better code replaces."""
    events = [json.loads(line) for line in log.read_text().splitlines()]
    return [event["event"] for event in events
            if event["event"] in ("compiled", "invalidated") and method in event["method"]
            and not event.get("profiling") and event["reason"] != "replaced"]


class Costs(AgentCase):
    @unittest.skipIf("JKILN_ASAN" in os.environ, "the sanitizer holds freed memory back")
    def test_ten_thousand_redefinitions_leave_memory_flat(self) -> None:
        lines = self.lines_of(f"-javaagent:{HOST}", "-Xmn4m", "-XX:Tiers=quick", task="redefine")[1:]
        metadata_bytes, resident_pages = zip(*(map(int, line.split()) for line in lines))
        # Versions pile up between collections, so the peaks of two halves are compared.
        self.assertLess(max(metadata_bytes[7:]), max(metadata_bytes[1:7]) + 2**20)
        self.assertLess(resident_pages[-1], max(resident_pages[1:4]) * 1.1)

    def test_only_a_method_with_a_breakpoint_leaves_compiled_code_and_it_returns(self) -> None:
        log = self.folder / "log"
        process = self.start("work", "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0",
                             "-Xbatch", "-XX:Tiers=quick", "-XX:Policy=threshold,calls=500",
                             "-XX:CompileOnly=Host::watched,Host::bystander", f"-XX:EventLog={log}")
        port = read_until(process, "Listening").split()[-1]
        jdb = self.enterContext(JdbSession(JDK, port))
        jdb.ask("stop in Host.stopHere", "Deferring")
        jdb.ask("run", "Breakpoint hit.*stopHere")
        jdb.ask("stop in Host.watched", "Set breakpoint")
        jdb.ask("cont", "Breakpoint hit.*watched")
        jdb.ask("set n = 21", "= 21")
        jdb.ask("next", "Step completed")
        jdb.ask("print twice", "twice = 42")
        jdb.ask("clear Host.watched", "Removed")
        jdb.ask("clear Host.stopHere", "Removed")
        jdb.ask("cont", "The application exited")
        self.assertEqual(process.wait(TIMEOUT_SECONDS), 0)

        self.assertEqual(history_of("watched", log), ["compiled", "invalidated", "compiled"])
        self.assertEqual(history_of("bystander", log), ["compiled"])


if __name__ == "__main__":
    unittest.main()
