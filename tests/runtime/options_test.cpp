#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "runtime/vm/options/option_parser.h"

namespace jkiln {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

OptionSources sourcesOf(std::vector<std::string> arguments) {
  return {.arguments = std::move(arguments),
          .javaHome = "/jdk",
          .host = {256 * kGiB, 16},
          .container = {4 * kGiB, 2}};
}

ParsedOptions parse(std::vector<std::string> arguments) {
  return parseOptions(sourcesOf(std::move(arguments)));
}

TEST(Options, SizesFollowTheContainerAndFitTheReferenceWidth) {
  EXPECT_EQ(parse({}).options.heap.maxBytes, 1 * kGiB);
  EXPECT_EQ(parse({}).options.threads.processorCount, 2U);
  EXPECT_EQ(parse({"-XX:MaxRAMPercentage=75.0"}).options.heap.maxBytes, 3 * kGiB);
  EXPECT_EQ(parse({"-Xms2g"}).options.heap.maxBytes, 2 * kGiB);
  EXPECT_EQ(parse({"-XX:-UseContainerSupport"}).options.heap.maxBytes, 56 * kGiB);
}

TEST(Options, VariablesSurroundTheCommandLine) {
  OptionSources sources = sourcesOf({"-Xmx64m", "-Db=2"});
  sources.environment = [](const char* name) -> const char* {
    if (name == std::string_view("JAVA_TOOL_OPTIONS")) return " -Xmx32m\t-Da='x \"y'z ";
    return name == std::string_view("_JAVA_OPTIONS") ? "-Db=3" : nullptr;
  };
  ParsedOptions parsed = parseOptions(sources);
  EXPECT_EQ(parsed.options.heap.maxBytes, 64 * kMiB);
  EXPECT_EQ(parsed.options.property("a"), "x \"yz");
  EXPECT_EQ(parsed.options.property("b"), "3");
  EXPECT_THAT(parsed.notes,
              ElementsAre(HasSubstr("Picked up JAVA_TOOL_OPTIONS:"), "Picked up _JAVA_OPTIONS: -Db=3"));
}

TEST(Options, BadValuesAreNamed) {
  EXPECT_EQ(parse({"-Xmx1q"}).error, "Invalid maximum heap size: -Xmx1q");
  EXPECT_EQ(parse({"-Xmx99999999999t"}).error, "Invalid maximum heap size: -Xmx99999999999t");
  EXPECT_THAT(parse({"-Xmx449g"}).error, HasSubstr("the limit is"));
  EXPECT_THAT(parse({"-Xmx8m", "-Xms9m"}).error, HasSubstr("larger value than the maximum"));
  EXPECT_THAT(parse({"-Xss1k"}).error, HasSubstr("too small"));
  EXPECT_EQ(parse({"-Xintx"}).error, "Unrecognized option: -Xintx");
  EXPECT_THAT(parse({"-XX:MaxRAMPercentage=200"}).error, HasSubstr("'-XX:MaxRAMPercentage=200'"));
  EXPECT_THAT(parse({"-XX:Stress=gc,every=0"}).error, HasSubstr("'every=0'"));
  EXPECT_THAT(parse({"-agentlib:=server=y"}).error, HasSubstr("-agentlib:=server=y"));
}

TEST(Options, ALargeHeapWidensTheAlignment) {
  EXPECT_EQ(parse({"-Xmx28g"}).options.heap.alignmentShift, 3U);
  EXPECT_EQ(parse({"-Xmx31g"}).options.heap.alignmentShift, 4U);
  EXPECT_EQ(parse({"-Xmx256g", "-XX:ObjectAlignmentInBytes=16"}).options.heap.alignmentShift, 7U);
  EXPECT_EQ(parse({"-XX:MaxRAM=128g"}).options.heap.maxBytes, 28 * kGiB);
  EXPECT_EQ(parse({"-XX:MaxRAM=192g"}).options.heap.maxBytes, 48 * kGiB);
  EXPECT_THAT(parse({"-XX:ObjectAlignmentInBytes=24"}).error, HasSubstr("ObjectAlignmentInBytes=24"));
}

TEST(Options, ACollectorsNameChoosesAGoal) {
  EXPECT_EQ(parse({"-XX:+UseG1GC"}).options.heap.pauseGoalMillis, 50U);
  EXPECT_EQ(parse({"-XX:+UseShenandoahGC"}).options.heap.pauseGoalMillis, 10U);
  EXPECT_EQ(parse({"-XX:MaxGCPauseMillis=3", "-XX:+UseZGC"}).options.heap.pauseGoalMillis, 3U);
  EXPECT_FALSE(parse({"-XX:+UseParallelGC"}).options.heap.hasPauseGoal());
}

TEST(Options, AgentsKeepTheirOrderAndTheirOptions) {
  const ParsedOptions parsed =
      parse({"-agentlib:jdwp=server=y", "-javaagent:a.jar=b", "-Xrunold:c=d", "-agentpath:/e.so"});
  std::vector<std::string> agents;
  std::ranges::transform(parsed.options.agents, std::back_inserter(agents), [](const AgentOption& agent) {
    return agent.library + " " + agent.options.value_or("none");
  });
  EXPECT_THAT(agents, testing::ElementsAre("jdwp server=y", "instrument a.jar=b", "old c=d", "/e.so none"));
}

TEST(Options, TuningIsSilentAndAMisspellingGetsTheNearestName) {
  ParsedOptions tuned =
      parse({"-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Xshare:off", "-XX:+UseCompactObjectHeaders",
             "-Xlog:disable", "-XX:-HeapDumpOnOutOfMemoryError", "-XX:NativeMemoryTracking=off"});
  EXPECT_EQ(tuned.error, "");
  EXPECT_THAT(tuned.notes, IsEmpty());
  EXPECT_EQ(tuned.options.compiler.mode, ExecutionMode::Mixed);
  EXPECT_THAT(parse({"-XX:+PrintCompilaton"}).notes,
              ElementsAre(HasSubstr("known is -XX:+PrintCompilation")));
  EXPECT_THAT(parse({"-XX:+Odd", "-XX:+IgnoreUnrecognizedVMOptions"}).notes, IsEmpty());
}

TEST(Options, AnOptionWhoseEffectWouldBeMissedGetsAWarning) {
  for (const char* option : {"-XX:+PrintGCDateStamps", "-XX:+HeapDumpBeforeFullGC", "-verbose:jni",
                             "-XX:ArchiveClassesAtExit=a.jsa"}) {
    const ParsedOptions parsed = parse({option});
    EXPECT_EQ(parsed.error, "");
    EXPECT_THAT(parsed.notes, ElementsAre(HasSubstr(std::string("ignoring ") + option)));
    EXPECT_THAT(parse({option, "-XX:-PrintWarnings"}).notes, IsEmpty());
  }
}

TEST(Options, NumbersMayBeHexadecimal) {
  EXPECT_EQ(parse({"-Xmx0x10000000"}).options.heap.maxBytes, 256 * kMiB);
  EXPECT_EQ(parse({"-XX:MaxMetaspaceSize=0X2Fm"}).options.loading.maxMetadataBytes, 47 * kMiB);
  EXPECT_EQ(parse({"-Xmx0x"}).error, "Invalid maximum heap size: -Xmx0x");
}

TEST(Options, ASmallMachineHasAShareOfItsOwn) {
  EXPECT_EQ(parse({"-XX:MaxRAM=100m"}).options.heap.maxBytes, 50 * kMiB);
  EXPECT_EQ(parse({"-XX:MaxRAM=100m", "-XX:MinRAMPercentage=80"}).options.heap.maxBytes, 80 * kMiB);
  EXPECT_EQ(parse({"-XX:MaxRAM=100m", "-XX:MinRAMFraction=10"}).options.heap.maxBytes, 10 * kMiB);
  EXPECT_EQ(parse({"-XX:MinRAMPercentage=80"}).options.heap.maxBytes, 1 * kGiB);
}

TEST(Options, DefaultSizesFitTheLimitsOfTheProcess) {
  OptionSources sources = sourcesOf({});
  sources.container.dataBytes = 1 * kGiB;
  EXPECT_EQ(parseOptions(sources).options.heap.maxBytes, 512 * kMiB);
  sources.container.addressSpaceBytes = 1 * kGiB;
  EXPECT_EQ(parseOptions(sources).options.heap.maxBytes, 256 * kMiB);
  EXPECT_EQ(parseOptions(sources).options.compiler.codeCacheBytes, 32 * kMiB);
}

TEST(Options, CompileCommandsTakeEachOfHotSpotsSpellings) {
  for (const char* command : {"dontinline,a/B.run", "DontInline,a.B::run", "dontinline a/B run (I)V",
                              "dontinline,a.B::run(I)V,true", "dontinline,*.run"}) {
    const ParsedOptions parsed = parse({std::string("-XX:CompileCommand=") + command});
    EXPECT_THAT(parsed.notes, IsEmpty()) << command;
    EXPECT_TRUE(parsed.options.compiler.neverInlined.matches("a/B", "run")) << command;
    EXPECT_FALSE(parsed.options.compiler.neverInlined.matches("a/B", "walk")) << command;
  }
  EXPECT_THAT(parse({"-XX:CompileCommand=print,a/B.run"}).notes, ElementsAre(HasSubstr("'print,a/B.run'")));
}

TEST(Options, AFileOfCompileCommandsMayComeFromAnyEditor) {
  const std::string path = testing::TempDir() + "commands-" + std::to_string(getpid());
  std::ofstream(path) << "\xef\xbb\xbfinline,B.run\r\n# A comment\r\n\r\nquiet\r\nexclude B walk";
  const ParsedOptions parsed = parse({"-XX:CompileCommandFile=" + path});
  std::filesystem::remove(path);
  EXPECT_THAT(parsed.notes, IsEmpty());
  EXPECT_TRUE(parsed.options.compiler.alwaysInlined.matches("B", "run"));
  EXPECT_TRUE(parsed.options.compiler.excluded.matches("B", "walk"));
}

TEST(Options, SomeOfHotSpotsFlagsChangeWhatAProgramSees) {
  EXPECT_EQ(parse({"-XX:MaxRAMFraction=2"}).options.heap.maxBytes, 2 * kGiB);
  EXPECT_EQ(parse({"-XX:AutoBoxCacheMax=999"}).options.property("java.lang.Integer.IntegerCache.high"),
            "999");
  EXPECT_EQ(parse({"-XX:-BytecodeVerificationRemote"}).options.loading.verify, VerifyMode::None);
}

TEST(Options, DiagnosticOptionsTakeHotSpotsSpellings) {
  const ParsedOptions parsed =
      parse({"-XX:StartFlightRecording=duration=1s", "-XX:StartFlightRecording:name=b",
             "-XX:StartFlightRecording", "-XX:+PrintGCDetails", "-Xloggc:a:b"});
  EXPECT_THAT(parsed.notes, IsEmpty());
  EXPECT_THAT(parsed.options.diagnostics.recordings, ElementsAre("duration=1s", "name=b", ""));
  EXPECT_THAT(parsed.options.log.unified, ElementsAre("jfr+startup", "gc*:file=\"a:b\""));
}

TEST(Options, PropertiesCannotStandInForModuleOptions) {
  const ParsedOptions parsed = parse({"-Djdk.module.addopens.0=a/p=b", "-Djdk.module.main=m"});
  EXPECT_EQ(parsed.options.property("jdk.module.addopens.0"), std::nullopt);
  EXPECT_EQ(parsed.options.property("jdk.module.main"), "m");
  EXPECT_THAT(parsed.notes, ElementsAre(HasSubstr("jdk.module.addopens.0")));
}

TEST(Options, ModuleOptionsBecomeProperties) {
  Options options = parse({"--add-opens=a/p=b", "--add-opens=c/q=d", "--patch-module=m=x:y",
                           "-Xbootclasspath/a:j", "-Xbootclasspath/a:k"})
                        .options;
  EXPECT_EQ(options.property("jdk.module.addopens.1"), "c/q=d");
  EXPECT_EQ(options.property("jdk.module.patch.0"), "m=x:y");
  EXPECT_THAT(options.loading.patchedModules.at(0).paths, ElementsAre("x", "y"));
  EXPECT_EQ(options.property("jdk.boot.class.path.append"), "j:k");
}

TEST(Options, TheMostSpecificAssertionDirectiveDecides) {
  AssertionOptions assertions =
      parse({"-ea", "-da:a...", "-ea:a.b...", "-da:a.b.C", "-da:..."}).options.assertions;
  EXPECT_TRUE(assertions.enabledFor("z/Y", false));
  EXPECT_FALSE(assertions.enabledFor("z/Y", true));
  EXPECT_FALSE(assertions.enabledFor("a/x/Y", false));
  EXPECT_TRUE(assertions.enabledFor("a/b/c/Y", false));
  EXPECT_FALSE(assertions.enabledFor("a/b/C", false));
  EXPECT_FALSE(assertions.enabledFor("Y", false));
}

TEST(Options, MethodPatternsTakeEitherSpelling) {
  MethodPatterns excluded = parse({"-XX:CompileExclude=a.B::get*,C", "-XX:CompileCommand=exclude,d/E.run"})
                                .options.compiler.excluded;
  EXPECT_TRUE(excluded.matches("a/B", "getX"));
  EXPECT_FALSE(excluded.matches("a/B", "setX"));
  EXPECT_TRUE(excluded.matches("C", "<init>"));
  EXPECT_TRUE(excluded.matches("d.E", "run"));
}

// The limits that a machine of 64 GiB and 16 processors gets from these files.
Machine limitedBy(const std::map<std::string, std::string>& files) {
  std::filesystem::path root = testing::TempDir() + "cgroups-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  Machine machine = Machine{64 * kGiB, 16}.withinContainer(root);
  std::filesystem::remove_all(root);
  return machine;
}

TEST(Machine, TakesTheTightestLimitOfNestedVersion2Groups) {
  Machine machine = limitedBy({{"proc/self/cgroup", "0::/pod/app\n"},
                               {"sys/fs/cgroup/pod/memory.max", "1073741824\n"},
                               {"sys/fs/cgroup/pod/app/memory.max", "max\n"},
                               {"sys/fs/cgroup/pod/app/cpu.max", "250000 100000\n"}});
  EXPECT_EQ(machine.memoryBytes, 1 * kGiB);
  EXPECT_EQ(machine.processorCount, 3U);
}

TEST(Machine, FindsVersion1ControllersInAnyOrder) {
  Machine machine = limitedBy({{"proc/self/cgroup", "3:cpuacct,cpu:/\n"},
                               {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n"},
                               {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  EXPECT_EQ(machine.processorCount, 2U);
}

TEST(Machine, FindsVersion1LimitsAtTheTopOfTheMount) {
  Machine machine = limitedBy({{"proc/self/cgroup", "5:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n"},
                               {"sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n"},
                               {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
                               {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  EXPECT_EQ(machine.memoryBytes, 512 * kMiB);
  EXPECT_EQ(machine.processorCount, 16U);
}

}  // namespace
}  // namespace jkiln
