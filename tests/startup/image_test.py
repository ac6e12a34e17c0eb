"""The boot image: when it is made, and that nothing in it is stale or frozen."""

import os
import shutil
import unittest
import zipfile
from pathlib import Path

from startup_support import JDK, StartupTest, Word, compiled, overwrite, program


class Surroundings(StartupTest):
    def setUp(self) -> None:
        super().setUp()
        self.find_image()

    def check(self, line: str, *options: Word, image: str = "modules", cwd: Path | None = None,
              **variables: str) -> None:
        """The program prints that line, and all just as it does without an image."""
        run = self.run_vm(*options, *program(), status=0, cwd=cwd, **variables)
        without = self.run_vm("-Xshare:off", *options, *program(), status=0, cwd=cwd, **variables)
        self.assertEqual((run.image, without.image), (image, "-Xshare"))
        self.assertEqual((run.stdout, run.stderr), (without.stdout, without.stderr))
        self.assertIn(line, run.stdout.splitlines())

    def test_properties(self) -> None:
        self.check("property red", "-Dcolour=red")
        self.check("cache true", "-Djava.lang.Integer.IntegerCache.high=1000")
        self.check("cache false")

    def test_locale_and_encoding(self) -> None:
        self.check("locale tr_TR", "-Duser.language=tr", "-Duser.country=TR")
        self.check("encoding ISO-8859-1 UTF-8", "-Dfile.encoding=ISO-8859-1")
        self.check("encoding UTF-8 ANSI_X3.4-1968", "-Dfile.encoding=UTF-8", LC_ALL="C")

    def test_environment(self) -> None:
        self.check("zone Asia/Tokyo", TZ="Asia/Tokyo")
        self.check("variable green", COLOUR="green")
        (self.folder / "elsewhere").mkdir()
        self.check("folder elsewhere", cwd=self.folder / "elsewhere")

    @unittest.skipIf("JKILN_ASAN" in os.environ, "the shadow memory leaves no room for a large heap")
    def test_sizes_of_the_heap(self) -> None:
        self.check("heap 8", "-Xmx8m")
        self.check("heap 4096", "-Xmx4g")
        self.check("heap 40960", "-Xmx40g", image="-Xmx")
        self.check("heap 8", "-Xmx8m", "-XX:ObjectAlignmentInBytes=16", image="-XX:ObjectAlignmentInBytes")

    def test_assertions(self) -> None:
        self.check("assertions true false", "-ea")
        self.check("assertions false true", "-esa", image="classes")

    def test_options_that_add_to_the_modules(self) -> None:
        self.check("access false false false")
        self.check("access true true true", "--add-opens=java.base/java.lang=ALL-UNNAMED",
                   "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED", "--add-reads=java.logging=ALL-UNNAMED",
                   "--enable-native-access=ALL-UNNAMED")
        self.check("leftovers 0", "--add-opens=missing/package=ALL-UNNAMED")
        refused = self.run_vm("--add-opens=java.base", *program(), status=1)
        self.assertIn("Error occurred during initialization of boot layer", refused.stdout)

    def test_options_that_change_the_modules(self) -> None:
        self.check("modules true true", "--add-modules=jdk.incubator.vector", image="classes")
        self.check("modules false false", "--limit-modules=java.base", image="classes")
        self.check("appended true", f"-Xbootclasspath/a:{compiled().name}", image="classes")

    def test_a_patched_module(self) -> None:
        self.command(JDK / "bin/jimage", "extract", "--dir", "patch", "--include",
                     "/java.base/java/util/Optional.class", JDK / "lib/modules")
        optional = self.folder / "patch/java.base/java/util/Optional.class"
        overwrite(optional, b"Optional.empty", b"Optional.EMPTY")
        run = self.run_vm("--patch-module=java.base=patch/java.base", *program("optional"))
        self.assertEqual((run.stdout, run.image), ("Optional.EMPTY\n", "--patch-module"))

    def make_agent(self, transformation: str) -> None:
        (self.folder / "Agent.java").write_text("""
            import static java.nio.charset.StandardCharsets.ISO_8859_1;
            import java.lang.instrument.*;
            public class Agent implements ClassFileTransformer {
                public static void premain(String options, Instrumentation instrumentation) throws Exception {
                    instrumentation.addTransformer(new Agent());
                    Class.forName("java.util.concurrent.Phaser");
                }
                public byte[] transform(ClassLoader loader, String name, Class<?> old,
                                        java.security.ProtectionDomain domain, byte[] bytes) { %s }
            }""" % transformation)
        self.command(JDK / "bin/javac", "Agent.java")
        with zipfile.ZipFile(self.folder / "agent.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Agent\n")
            jar.write(self.folder / "Agent.class", "Agent.class")

    def test_an_agent_sees_the_library_being_loaded(self) -> None:
        self.make_agent('if (name.endsWith("/Phaser")) System.out.println("saw Phaser"); return null;')
        self.check("saw Phaser", "-javaagent:agent.jar", image="an agent")

    def test_an_agent_that_changes_the_spinner_of_lambdas_gets_them_all(self) -> None:
        self.make_agent("""
            if (!name.endsWith("/InnerClassLambdaMetafactory")) return null;
            String text = new String(bytes, ISO_8859_1);
            return text.replace("$$Lambda", "$$Lambdo").getBytes(ISO_8859_1);""")
        run = self.run_vm("-javaagent:agent.jar", *program())
        self.assertIn("Surroundings$$Lambdo", " ".join(event["class"] for event in run.of_kind("loaded")))

    def test_the_order_of_a_set_still_varies(self) -> None:
        self.assertGreater(len({self.run_vm(*program("order")).stdout for _ in range(12)}), 1)


class TheFile(StartupTest):
    def setUp(self) -> None:
        super().setUp()
        self.install()

    def outcomes(self, count: int, expected: str = "Optional.empty") -> list[str]:
        runs = [self.run_vm(*program("optional")) for _ in range(count)]
        self.assertEqual({(run.stdout, run.stderr) for run in runs}, {(expected + "\n", "")})
        return [run.image for run in runs]

    def test_the_second_start_makes_it(self) -> None:
        self.assertEqual(self.outcomes(2), ["there is none", "modules"])

    def test_nothing_of_the_run_that_makes_it_is_in_it(self) -> None:
        image = self.find_image()
        place = self.folder / "secret-folder"
        place.mkdir()
        self.command(self.jkiln, "-Dkey=secret-property", "-cp", "secret-path", "-Xshare:dump", cwd=place,
                     KEY="secret-variable", JAVA_TOOL_OPTIONS="-Dother=secret-option", TZ="Pacific/Secret")
        contents = image.read_bytes()
        for text in ("secret-folder", "secret-property", "secret-path", "secret-variable", "secret-option",
                     "Pacific/Secret", str(self.folder), str(JDK)):
            self.assertFalse(text.encode() in contents or text.encode("utf-16-le") in contents, text)
        self.assertEqual(self.outcomes(1), ["modules"])

    def test_a_damaged_one_is_replaced(self) -> None:
        overwrite(self.find_image(), b"Optional.empty", b"Optional.EMPTY")
        self.assertEqual(self.outcomes(2), ["it is damaged", "modules"])

    def test_a_truncated_or_foreign_one_is_replaced(self) -> None:
        image = self.find_image()
        contents = image.read_bytes()
        another_build = contents[:16] + bytes(8) + contents[24:]
        for replacement in (contents[:-4096], b"", another_build):
            image.write_bytes(replacement)
            self.assertEqual(self.outcomes(2), ["it is damaged, or is for another build", "modules"])

    def test_a_copy_is_checked_and_then_used(self) -> None:
        image = self.find_image()
        Path(shutil.copy(image, self.folder / "cache/copy")).replace(image)
        self.assertEqual(self.outcomes(2), ["modules", "modules"])

    def test_a_seal_that_cannot_be_written_goes_to_the_cache(self) -> None:
        seal = self.find_image().with_suffix(".image.seal")
        seal.unlink()
        seal.mkdir()
        self.assertEqual(self.outcomes(1), ["modules"])
        self.assertEqual(len(list(self.folder.glob("cache/jkiln/image-*.seal"))), 1)

    def test_one_that_cannot_be_written_is_not_tried_at_every_start(self) -> None:
        image = self.find_image()
        image.unlink()
        image.with_suffix(".image.draft").mkdir()
        self.assertEqual(self.outcomes(1), ["there is none"])
        self.assertIn("no boot image was made: cannot write",
                      self.command(self.jkiln, "-Xshare:dump", status=1).stderr)
        image.with_suffix(".image.draft").rmdir()
        self.assertEqual(self.outcomes(1), ["there is none"])
        self.command(self.jkiln, "-Xshare:dump")
        self.assertEqual(self.outcomes(1), ["modules"])

    def test_a_jdk_that_is_patched_with_its_size_and_time_kept(self) -> None:
        other = self.folder / "jdk"
        (other / "lib").mkdir(parents=True)
        for entry in [*JDK.iterdir(), *(JDK / "lib").iterdir()]:
            if entry not in (JDK / "lib", JDK / "lib/modules"):
                (other / entry.relative_to(JDK)).symlink_to(entry)
        shutil.copy(JDK / "lib/modules", other / "lib")
        self.environment["JAVA_HOME"] = str(other)
        self.find_image()
        self.assertEqual(self.outcomes(1), ["modules"])
        overwrite(other / "lib/modules", b"\0\x0eOptional.empty", b"\0\x0eOptional.EMPTY")
        self.assertEqual(self.outcomes(2, "Optional.EMPTY"), ["the JDK has changed", "modules"])


if __name__ == "__main__":
    unittest.main()
