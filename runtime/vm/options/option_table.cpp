#include "runtime/vm/options/option_table.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include <fmt/core.h>

#include "runtime/base/os.h"
#include "runtime/base/processor.h"
#include "runtime/base/text.h"
#include "runtime/vm/options/compile_commands.h"

namespace jkiln::detail {
namespace {

using Draft = OptionDraft;
using Text = std::string_view;

constexpr uint32_t kFirstStressPeriod = 100;
constexpr size_t kMinStackBytes = 136 * kKiB;  // As in HotSpot, so that the same command lines work.
constexpr size_t kMaxStackBytes = 1 * kGiB;

template <typename T>
bool set(T& setting, std::type_identity_t<T> value) {
  setting = std::move(value);
  return true;
}

bool refuse(Draft& draft, std::string problem) {
  draft.problem = std::move(problem);
  return false;
}

bool parsePercent(double& percent, Text text) {
  auto [end, error] = std::from_chars(text.begin(), text.end(), percent);
  return error == std::errc() && end == text.end() && percent >= 0 && percent <= 100;
}

// The older way to give a share: as its reciprocal.
bool parseFraction(double& percent, Text text) {
  unsigned divisor = 0;
  return parseNumber(divisor, text) && divisor != 0 && set(percent, 100.0 / divisor);
}

bool setMaxHeap(Draft& draft, Text value) {
  if (parseSize(draft.requestedMaxHeapBytes, value) && draft.requestedMaxHeapBytes != 0) return true;
  return refuse(draft, fmt::format("Invalid maximum heap size: -Xmx{}", value));
}

bool setInitialHeap(Draft& draft, Text value) {
  return parseSize(draft.heap.initialBytes, value) ||
         refuse(draft, fmt::format("Invalid initial heap size: -Xms{}", value));
}

bool add(std::vector<std::string>& list, Text item) {
  list.emplace_back(item);
  return true;
}

bool setStack(Draft& draft, Text value, size_t unitBytes) {
  size_t units = 0;
  if (!parseSize(units, value) || units > kMaxStackBytes / unitBytes) {
    return refuse(draft, fmt::format("Invalid thread stack size: -Xss{}", value));
  }
  if (units != 0 && units * unitBytes < kMinStackBytes) {
    return refuse(draft,
                  fmt::format("The Java thread stack size specified is too small. Specify at least {}k",
                              kMinStackBytes / kKiB));
  }
  return set(draft.threads.stackBytes, units == 0 ? ThreadOptions().stackBytes : units * unitBytes);
}

bool setDirectMemory(Draft& draft, Text value) {
  size_t bytes = 0;
  if (!parseSize(bytes, value)) return false;
  draft.setProperty("sun.nio.MaxDirectMemorySize", std::to_string(bytes));
  return true;
}

bool setProperty(Draft& draft, Text name, Text value) {
  draft.setProperty(name, value);
  return true;
}

bool standsForModuleOption(Text property) {
  constexpr Text kPrefix = "jdk.module.";
  constexpr Text kNames[] = {"addexports", "addreads",     "addopens",
                             "addmods",    "patch",        "limitmods",
                             "path",       "upgrade.path", "enable.native.access"};
  if (!property.starts_with(kPrefix)) return false;
  property.remove_prefix(kPrefix.size());
  return std::ranges::any_of(
      kNames, [&](Text name) { return property == name || property.starts_with(std::string(name) + "."); });
}

bool defineProperty(Draft& draft, Text definition) {
  auto [name, value] = splitOnce(definition, '=');
  if (standsForModuleOption(name)) {
    draft.warnings.push_back(fmt::format("ignoring the property {}, which is reserved for the VM", name));
    return true;
  }
  // These ask something of the library's bootstrap methods.
  if (name.starts_with("jdk.internal.lambda.") || name.starts_with("jdk.invoke.") ||
      name.starts_with("java.lang.invoke."))
    draft.loading.linksKnownBootstraps = false;
  if (name == "sun.boot.library.path")
    return setProperty(draft, name, fmt::format("{}/lib:{}", draft.javaHome, value));
  return setProperty(draft, name, value);
}

// The library reads an option that may repeat from the properties NAME.0, NAME.1 and so on.
bool addNumbered(Draft& draft, Text name, Text value) {
  return setProperty(draft, fmt::format("{}.{}", name, draft.propertyCounts[name]++), value);
}

bool patchModule(Draft& draft, Text value) {
  if (!value.contains('=')) return refuse(draft, "Missing '=' after module name in --patch-module");
  auto [module, paths] = splitOnce(value, '=');
  draft.loading.patchedModules.push_back({std::string(module), split(paths, ':')});
  return addNumbered(draft, "jdk.module.patch", value);
}

bool appendBootPath(Draft& draft, Text paths) {
  constexpr Text kName = "jdk.boot.class.path.append";
  for (std::string& path : split(paths, ':')) {
    std::optional<Text> earlier = draft.property(kName);
    draft.setProperty(kName, earlier ? fmt::format("{}:{}", *earlier, path) : path);
    draft.loading.bootClassPathAppend.push_back(std::move(path));
  }
  return true;
}

bool setVerification(Draft& draft, Text mode) {
  if (mode == "none") return set(draft.loading.verify, VerifyMode::None);
  if (mode == "remote") return set(draft.loading.verify, VerifyMode::NonBoot);
  return (mode.empty() || mode == "all") && set(draft.loading.verify, VerifyMode::All);
}

bool setSharing(Draft& draft, Text mode) {
  if (mode == "off") return set(draft.loading.bootImage, ImageMode::Off);
  if (mode == "dump") return set(draft.loading.bootImage, ImageMode::Create);
  return (mode == "auto" || mode == "on") && set(draft.loading.bootImage, ImageMode::Use);
}

bool setFinalization(Draft& draft, Text mode) {
  if (mode == "enabled" || mode == "disabled") return set(draft.loading.finalizes, mode == "enabled");
  return refuse(draft,
                fmt::format("Invalid finalization value '{}', must be 'disabled' or 'enabled'.", mode));
}

template <bool Enabled>
bool setAssertions(Draft& draft, Text name) {
  if (name.empty()) return set(draft.assertions.userDefault, Enabled);
  bool isPackage = name.ends_with("...");
  if (isPackage) name.remove_suffix(3);
  (isPackage ? draft.assertions.packages : draft.assertions.classes).push_back({std::string(name), Enabled});
  return true;
}

template <bool Enabled>
bool setSystemAssertions(Draft& draft, Text /*value*/) {
  return set(draft.assertions.systemDefault, Enabled);
}

bool setVerbose(Draft& draft, Text subject) {
  if (subject.empty() || subject == "class") return set(draft.log.verboseClass, true);
  if (subject == "gc") return set(draft.log.verboseGc, true);
  if (subject != "jni" && subject != "module") return false;
  draft.warnings.push_back(fmt::format("ignoring -verbose:{}: jkiln has no such log", subject));
  return true;
}

bool setTiers(Draft& draft, Text list) {
  draft.compiler.quickTier = draft.compiler.llvmTier = false;
  for (const std::string& tier : split(list, ',')) {
    if (tier != "quick" && tier != "llvm")
      return refuse(draft, fmt::format("Unknown tier '{}' in -XX:Tiers", tier));
    (tier == "quick" ? draft.compiler.quickTier : draft.compiler.llvmTier) = true;
  }
  return !list.empty();
}

bool setCodeStore(Draft& draft, Text file) {
  draft.compiler.store.hasOwn = file != "off";
  draft.compiler.store.path = file;
  return !file.empty();
}

bool setBaseline(Draft& draft, Text name) {
  std::string known;
  for (const Baseline& baseline : baselines()) {
    known.append(known.empty() ? "" : ", ").append(baseline.name);
    if (baseline.name != name) continue;
    draft.compiler.baseline = &baseline;
    return reaches(nullptr, baseline.level) ||
           refuse(draft, fmt::format("-XX:Baseline: this processor cannot run code for {}", name));
  }
  return refuse(draft, fmt::format("Unknown baseline '{}' in -XX:Baseline; there are {}", name, known));
}

bool setCodeStoreSize(Draft& draft, Text value) {
  size_t& bytes = draft.compiler.store.maxBytes;
  return parseSize(bytes, value) && (bytes >= kMiB || refuse(draft, "-XX:CodeStoreSize must be at least 1m"));
}

bool setStress(Draft& draft, Text list) {
  StressOptions stress{.period = kFirstStressPeriod};
  std::vector<StressOptions*> targets;
  for (const std::string& item : split(list, ',')) {
    auto [key, value] = splitOnce(item, '=');
    if (item == "gc") {
      targets.push_back(&draft.heap.stress);
    } else if (item == "marking") {
      draft.heap.stressesMarking = true;
    } else if (item == "deopt") {
      targets.push_back(&draft.compiler.stressDeopt);
    } else if (item == "evict") {
      targets.push_back(&draft.compiler.stressEvict);
    } else if (key == "every" && parseNumber(stress.period, value) && stress.period != 0) {
      stress.mayGrow = false;
    } else if (key != "seed" || !parseNumber(stress.seed, value)) {
      return refuse(
          draft,
          fmt::format("Invalid '{}' in -XX:Stress; expected gc, marking, deopt, evict, every=N or seed=N",
                      item));
    }
  }
  for (StressOptions* target : targets) {
    *target = stress;
  }
  return !targets.empty() || draft.heap.stressesMarking;
}

// The choice of a collector is taken for that of a goal, which -XX:MaxGCPauseMillis overrides.
template <uint32_t kGoalMillis, bool kIsConcurrent>
bool chooseCollector(Draft& draft, Text sign) {
  if (sign == "-") return true;
  draft.heap.pauseGoalMillis = kGoalMillis;
  draft.heap.collectsExplicitlyBesideProgram |= kIsConcurrent;
  return true;
}

bool setObjectAlignment(Draft& draft, Text value) {
  unsigned bytes = 0;
  if (!parseNumber(bytes, value) || !std::has_single_bit(bytes)) return false;
  draft.heap.alignmentShift = std::countr_zero(bytes);
  return draft.heap.alignmentShift >= kLeastAlignmentShift &&
         draft.heap.alignmentShift <= kMostAlignmentShift;
}

bool addCompileCommand(Draft& draft, Text command) {
  if (!applyCompileCommand(draft.compiler, command))
    draft.warnings.push_back(fmt::format("ignoring the compile command '{}'", command));
  // JMH takes such a line, and its absence under `quiet`, as the sign that blackholes work.
  draft.isQuietOnCommands |= command.starts_with("quiet");
  if (command.starts_with("blackhole") && !draft.isQuietOnCommands)
    draft.warnings.push_back(fmt::format("CompileCommand {} keeps needless work in compiled code", command));
  return true;
}

bool addCompileCommandFile(Draft& draft, Text path) {
  const std::optional<std::string> text = os::readText(std::string(path));
  if (!text) {
    draft.warnings.push_back(fmt::format("cannot read the compile commands in {}", path));
    return true;
  }
  for (const std::string& line : split(*text, '\n')) {
    addCompileCommand(draft, splitOnce(splitOnce(line, '\r').first, '#').first);
  }
  return true;
}

template <AgentOption::Form kForm>
bool addAgent(Draft& draft, Text value) {
  const char separator = kForm == AgentOption::Form::Xrun ? ':' : '=';
  const auto [library, options] = splitOnce(value, separator);
  draft.agents.push_back({kForm, std::string(library),
                          value.contains(separator) ? std::optional<std::string>(options) : std::nullopt});
  return !library.empty();
}

bool addJavaAgent(Draft& draft, Text value) {
  draft.agents.push_back({.library = "instrument", .options = std::string(value)});
  return addNumbered(draft, "jdk.module.addmods", "java.instrument");
}

bool addLog(Draft& draft, Text specification) { return add(draft.log.unified, specification); }

bool setGzipLevel(Draft& draft, Text value) {
  int64_t& level = draft.diagnostics.managed.heapDumpGzipLevel;
  return parseNumber(level, value) && level >= 0 && level <= 9;
}

// HotSpot takes either sign ahead of a list.
bool takeSeparator(Text& value) {
  const bool isSeparated = value.empty() || value.starts_with('=') || value.starts_with(':');
  if (!value.empty()) value.remove_prefix(1);
  return isSeparated;
}

bool addRecording(Draft& draft, Text value) {
  return takeSeparator(value) && add(draft.diagnostics.recordings, value);
}

bool setRecorderOptions(Draft& draft, Text value) {
  return takeSeparator(value) && set(draft.diagnostics.recorderSettings, std::string(value));
}

bool refuseBootPath(Draft& draft, Text /*value*/) {
  return refuse(draft,
                "-Xbootclasspath and -Xbootclasspath/p are no longer supported options; use --patch-module");
}

constexpr OptionInfo kOptions[] = {
    {"-D<name>=<value>", "Set a system property", defineProperty},

    {"-Xmx<size>", "The largest heap; by default a quarter of the memory", setMaxHeap},
    {"-Xms<size>", "The initial heap", setInitialHeap},
    {"-Xmn<size>", "The size of eden", [](Draft& d, Text v) { return parseSize(d.heap.youngBytes, v); }},
    {"-Xss<size>", "The stack of a thread; 1 MiB by default",
     [](Draft& d, Text v) { return setStack(d, v, 1); }},
    {"-XX:MaxHeapSize=<size>", "", setMaxHeap},
    {"-XX:InitialHeapSize=<size>", "", setInitialHeap},
    {"-XX:ThreadStackSize=<kilobytes>", "", [](Draft& d, Text v) { return setStack(d, v, kKiB); }},
    {"-XX:MaxRAM=<size>", "The memory that the machine is taken to have",
     [](Draft& d, Text v) { return parseSize(d.assumedMemoryBytes, v); }},
    {"-XX:MaxRAMPercentage=<n>", "The largest heap, as a share of the memory",
     [](Draft& d, Text v) { return parsePercent(d.maxHeapPercent, v); }},
    {"-XX:MinRAMPercentage=<n>", "The same, where that share is under 128 MiB; 50 by default",
     [](Draft& d, Text v) { return parsePercent(d.smallMachineHeapPercent.emplace(), v); }},
    {"-XX:InitialRAMPercentage=<n>", "The initial heap, as a share of the memory",
     [](Draft& d, Text v) { return parsePercent(d.initialHeapPercent, v); }},
    {"-XX:MaxDirectMemorySize=<size>", "The limit for direct buffers", setDirectMemory},
    {"-XX:MaxMetaspaceSize=<size>", "The limit for the metadata of classes",
     [](Draft& d, Text v) { return parseSize(d.loading.maxMetadataBytes, v); }},
    {"-XX:+AlwaysPreTouch", "Make the heap resident as it grows, ahead of its use",
     [](Draft& d, Text v) { return set(d.heap.touchesPages, v == "+"); }},
    {"-XX:SoftRefLRUPolicyMSPerMB=<n>",
     "The milliseconds that an unused soft reference lasts, for each free MiB",
     [](Draft& d, Text v) { return parseNumber(d.heap.softMillisPerFreeMiB, v); }},
    {"-XX:-ClassUnloading", "Keep every class that has been loaded",
     [](Draft& d, Text v) { return set(d.loading.unloadsClasses, v == "+"); }},
    {"-Xnoclassgc", "", [](Draft& d, Text) { return set(d.loading.unloadsClasses, false); }},
    {"--finalization=<enabled|disabled>", "Whether finalizers run", setFinalization},
    {"-XX:ActiveProcessorCount=<n>", "The processors that the machine is taken to have",
     [](Draft& d, Text v) { return v == "-1" || parseNumber(d.requestedProcessors, v); }},
    {"-XX:-UseContainerSupport", "Ignore the memory and CPU limits of control groups",
     [](Draft& d, Text v) { return set(d.obeyContainer, v == "+"); }},
    {"-XX:ParallelGCThreads=<n>", "The most threads that a collection uses",
     [](Draft& d, Text v) { return parseNumber(d.requestedCollectorThreads, v); }},
    {"-XX:MaxGCPauseMillis=<n>", "The goal for pauses; 50 by default",
     [](Draft& d, Text v) { return parseNumber(d.requestedPauseMillis, v) && d.requestedPauseMillis != 0; }},
    {"-XX:+UseZGC", "A goal of 10 ms, and ExplicitGCInvokesConcurrent", chooseCollector<10, true>},
    {"-XX:+UseShenandoahGC", "The same", chooseCollector<10, true>},
    {"-XX:+UseParallelGC", "No goal for pauses: throughput first", chooseCollector<0, false>},
    {"-XX:+ExplicitGCInvokesConcurrent", "Make System.gc() collect beside the other threads",
     [](Draft& d, Text v) { return set(d.heap.collectsExplicitlyBesideProgram, v == "+"); }},
    {"-XX:ObjectAlignmentInBytes=<n>", "From 8 to 128; a large heap raises it", setObjectAlignment},
    {"-XX:+DisableExplicitGC", "Make System.gc() do nothing",
     [](Draft& d, Text v) { return set(d.heap.explicitCollections, v == "-"); }},
    {"-XX:+ExitOnOutOfMemoryError", "Exit with status 3 when the heap or the metadata is exhausted",
     [](Draft& d, Text v) { return set(d.heap.exitOnOutOfMemory, v == "+"); }},
    {"-XX:+CrashOnOutOfMemoryError", "Abort with a crash report then",
     [](Draft& d, Text v) { return set(d.heap.crashOnOutOfMemory, v == "+"); }},
    {"-XX:OnOutOfMemoryError=<command>", "Run a shell command then; %p is the process id",
     [](Draft& d, Text v) { return add(d.heap.outOfMemoryCommands, v); }},
    {"-XX:OnError=<command>", "Run a shell command after a crash; %p is the process id",
     [](Draft& d, Text v) { return add(d.crash.commands, v); }},
    {"-XX:ErrorFile=<file>",
     "Where the crash report goes, in place of hs_err_pid%p.log; %p is the process id",
     [](Draft& d, Text v) { return set(d.crash.reportPath, std::string(v)); }},
    {"-XX:+SuppressFatalErrorMessage", "After a crash, report nothing and run no command",
     [](Draft& d, Text v) { return set(d.crash.reports, v == "-"); }},
    {"-XX:-CreateCoredumpOnCrash", "After a crash, exit with status 1",
     [](Draft& d, Text v) { return set(d.crash.dumpsCore, v == "+"); }},
    {"-XX:MaxRAMFraction=<n>", "", [](Draft& d, Text v) { return parseFraction(d.maxHeapPercent, v); }},
    {"-XX:MinRAMFraction=<n>", "",
     [](Draft& d, Text v) { return parseFraction(d.smallMachineHeapPercent.emplace(), v); }},
    {"-XX:InitialRAMFraction=<n>", "",
     [](Draft& d, Text v) { return parseFraction(d.initialHeapPercent, v); }},
    {"-XX:AutoBoxCacheMax=<n>", "The largest Integer that boxing takes from a cache",
     [](Draft& d, Text v) { return setProperty(d, "java.lang.Integer.IntegerCache.high", v); }},

    {"-Xint", "Interpret only",
     [](Draft& d, Text) { return set(d.compiler.mode, ExecutionMode::InterpretOnly); }},
    {"-Xcomp", "Compile each method at its first call",
     [](Draft& d, Text) { return set(d.compiler.mode, ExecutionMode::CompileOnly); }},
    {"-Xmixed", "Interpret, and compile what is hot (the default)",
     [](Draft& d, Text) { return set(d.compiler.mode, ExecutionMode::Mixed); }},
    {"-Xbatch", "Wait for each compilation",
     [](Draft& d, Text) { return set(d.compiler.background, false); }},
    {"-XX:-BackgroundCompilation", "", [](Draft& d, Text v) { return set(d.compiler.background, v == "+"); }},
    {"-XX:Tiers=<tier>,...", "The compilers that may be used, of quick and llvm", setTiers},
    {"-XX:Policy=<name>[,<key>=<value>...]",
     "How hot methods are chosen; a name with a slash is the path of a plug-in",
     [](Draft& d, Text v) { return set(d.compiler.policy, std::string(v)); }},
    {"-XX:ReservedCodeCacheSize=<size>", "The memory for compiled code; 240 MiB by default",
     [](Draft& d, Text v) {
       return parseSize(d.requestedCodeCacheBytes, v) && d.requestedCodeCacheBytes != 0;
     }},
    {"-XX:CodeStore=<file|off>", "Where compiled code is kept between runs", setCodeStore},
    {"-XX:ShippedCodeStore=<file|off>", "A further store, which is only read",
     [](Draft& d, Text v) { return set(d.compiler.store.shippedPath, std::string(v)) && !v.empty(); }},
    {"-XX:Baseline=<name>", "Compile for a class of processors, such as x86-64-v3, and not for this one",
     setBaseline},
    {"-XX:CodeStoreSize=<size>", "The size at which the store drops what was least recently used",
     setCodeStoreSize},
    {"-XX:+FinishCompilation", "At exit, wait for every compilation that is queued",
     [](Draft& d, Text v) { return set(d.compiler.finishesAtExit, v == "+"); }},
    {"-XX:CICompilerCount=<n>", "The most threads of each compiler",
     [](Draft& d, Text v) { return parseNumber(d.requestedCompilerThreads, v); }},
    {"-XX:CompileTimeLimit=<n>", "The milliseconds of CPU time after which a compilation is given up",
     [](Draft& d, Text v) { return parseNumber(d.compiler.compileTimeLimitMillis, v); }},
    {"-XX:CompileMemoryLimit=<size>", "The memory at which a compilation is given up",
     [](Draft& d, Text v) { return parseSize(d.compiler.compileMemoryLimitBytes, v); }},
    {"-XX:CompileOnly=<pattern>,...", "Compile only these methods, such as java.util.*::get*",
     [](Draft& d, Text v) { return addMethodPatterns(d.compiler.only, v); }},
    {"-XX:CompileExclude=<pattern>,...", "Never compile or inline these methods",
     [](Draft& d, Text v) { return addMethodPatterns(d.compiler.excluded, v); }},
    {"-XX:CompileCommand=<command>,<pattern>",
     "HotSpot's exclude, compileonly, dontinline, inline and blackhole", addCompileCommand},
    {"-XX:CompileCommandFile=<file>", "The same, a line for each", addCompileCommandFile},

    {"-XX:EventLog=<file>", "Write events as JSON Lines; %p is the process id",
     [](Draft& d, Text v) { return set(d.log.eventLogPath, std::string(v)); }},
    {"-XX:+EventLogCode", "Add the machine code that samples fall in to the event log",
     [](Draft& d, Text v) { return set(d.log.logsCode, v == "+"); }},
    {"-XX:+PrintCompilation", "Print compilations and deoptimizations",
     [](Draft& d, Text v) { return set(d.log.printCompilation, v == "+"); }},
    {"-verbose[:<class|gc>]", "Print each class loaded, or each collection", setVerbose},
    {"-XX:+PrintGC", "", [](Draft& d, Text v) { return set(d.logsCollections, v == "+"); }},
    {"-XX:PrintIR=<pattern>,...", "Print the compiler's IR for these methods",
     [](Draft& d, Text v) { return addMethodPatterns(d.compiler.printIr, v); }},
    {"-XX:+PerfMap", "Name compiled code for Linux's perf, in /tmp/perf-<pid>.map",
     [](Draft& d, Text v) { return set(d.compiler.perfMap, v == "+"); }},
    {"-XX:+PerfJitDump", "Give perf the code and its source lines, in jit-<pid>.dump",
     [](Draft& d, Text v) { return set(d.compiler.perfJitDump, v == "+"); }},
    {"-XX:+PrintPasses", "With PrintIR, print the IR after each pass too",
     [](Draft& d, Text v) { return set(d.compiler.printsPasses, v == "+"); }},
    {"-XX:+VerifyIR", "Check the compiler's IR after each pass",
     [](Draft& d, Text v) { return set(d.compiler.verifiesIr, v == "+"); }},
    {"-XX:SkipPasses=<pass>,...", "Leave out these optimizations",
     [](Draft& d, Text v) { return set(d.compiler.skippedPasses, split(v, ',')); }},
    {"-XX:Stress=<kind>,...[,every=<n>][,seed=<n>]",
     "Force gc, deopt or evict at about every nth chance, or constant marking", setStress},
    {"-XX:-ShowCodeDetailsInExceptionMessages", "Give no message to a NullPointerException",
     [](Draft& d, Text v) { return set(d.helpfulNullPointerMessages, v == "+"); }},
    {"-XX:-StackTraceInThrowable", "Give no stack trace to an exception",
     [](Draft& d, Text v) { return set(d.recordsStackTraces, v == "+"); }},
    {"-XX:MaxJavaStackTraceDepth=<n>", "The most frames in a stack trace; 1,024 by default, and 0 is all",
     [](Draft& d, Text v) { return parseNumber(d.maxStackTraceDepth, v); }},

    {"-Xlog[:<selectors>:<output>:<decorators>:<options>]",
     "Log collections, safepoints and classes; -Xlog:help has the details", addLog},
    {"-Xloggc:<file>", "The same as -Xlog:gc:<file>",
     [](Draft& d, Text v) { return !v.empty() && set(d.collectionLogPath, std::string(v)); }},
    {"-XX:+PrintGCDetails", "Log gc*, there or else on the standard output",
     [](Draft& d, Text v) { return set(d.logsCollectionDetails, v == "+"); }},
    {"-XX:+HeapDumpOnOutOfMemoryError", "Dump the heap when it or the metadata is first exhausted",
     [](Draft& d, Text v) { return set(d.diagnostics.managed.dumpsHeapOnOutOfMemory, v == "+"); }},
    {"-XX:HeapDumpPath=<path>", "The file or folder for that; %p is the process id",
     [](Draft& d, Text v) { return set(d.diagnostics.managed.heapDumpPath, std::string(v)); }},
    {"-XX:HeapDumpGzipLevel=<n>", "Compress it, at a level from 1 to 9", setGzipLevel},
    {"-XX:StartFlightRecording<:parameters>", "Start a flight recording, as jcmd's JFR.start does",
     addRecording},
    {"-XX:FlightRecorderOptions<:settings>", "Set the recorder up, as JFR.configure does",
     setRecorderOptions},
    {"-XX:+PrintConcurrentLocks", "On SIGQUIT, list the locks of java.util.concurrent too",
     [](Draft& d, Text v) { return set(d.diagnostics.managed.printsConcurrentLocks, v == "+"); }},
    {"-XX:+PrintClassHistogram", "On SIGQUIT, count the objects of each class too",
     [](Draft& d, Text v) { return set(d.diagnostics.managed.printsClassHistogram, v == "+"); }},
    {"-XX:-UsePerfData", "Make no file in /tmp for jps and jstat",
     [](Draft& d, Text v) { return set(d.diagnostics.sharesCounters, v == "+"); }},
    {"-XX:+PerfDisableSharedMem", "",
     [](Draft& d, Text v) { return v == "-" || set(d.diagnostics.sharesCounters, false); }},
    {"-Xcheck:jni", "Check the arguments and the order of JNI calls",
     [](Draft& d, Text) { return set(d.diagnostics.checksJni, true); }},
    {"-XX:+CheckJNICalls", "", [](Draft& d, Text v) { return set(d.diagnostics.checksJni, v == "+"); }},

    {"-ea[:<name>]", "Enable assertions: all, in a class, or in a package...", setAssertions<true>},
    {"-da[:<name>]", "Disable assertions", setAssertions<false>},
    {"-esa", "Enable assertions in boot classes", setSystemAssertions<true>},
    {"-dsa", "Disable assertions in boot classes", setSystemAssertions<false>},
    {"-enableassertions[:<name>]", "", setAssertions<true>},
    {"-disableassertions[:<name>]", "", setAssertions<false>},
    {"-enablesystemassertions", "", setSystemAssertions<true>},
    {"-disablesystemassertions", "", setSystemAssertions<false>},
    {"-Xverify[:<none|remote|all>]", "Verify no classes, all but boot classes (the default), or all",
     setVerification},
    {"-Xshare:<auto|off|dump>", "Start from the boot image if it fits; start without it; or make it and exit",
     setSharing},
    {"-XX:+UseLibraryBootstraps", "Leave all lambdas, concatenations, records and switches to the library",
     [](Draft& d, Text v) { return set(d.loading.linksKnownBootstraps, v == "-"); }},
    {"-XX:-BytecodeVerificationRemote", "",
     [](Draft& d, Text v) { return setVerification(d, v == "+" ? "remote" : "none"); }},
    {"-XX:+BytecodeVerificationLocal", "",
     [](Draft& d, Text v) { return v == "-" || setVerification(d, "all"); }},
    {"-Xfuture", "", setVerification},
    {"--enable-preview", "Allow class files that use preview features",
     [](Draft& d, Text) { return set(d.loading.enablePreview, true); }},
    {"-Xbootclasspath/a:<path>", "Append to the boot class path", appendBootPath},
    {"-Xrs", "Leave SIGINT, SIGTERM, SIGHUP and SIGQUIT alone",
     [](Draft& d, Text) { return set(d.threads.handleSignals, false); }},
    {"-XX:+ReduceSignalUsage", "", [](Draft& d, Text v) { return set(d.threads.handleSignals, v == "-"); }},
    {"-javaagent:<jar>", "Load a Java agent; its options follow a =", addJavaAgent},
    {"-agentlib:<name>",
     "Load a native agent, such as jdwp; its options follow a =", addAgent<AgentOption::Form::Name>},
    {"-agentpath:<path>", "The same, by the path of its library", addAgent<AgentOption::Form::Path>},
    {"-Xrun<name>", "The same in the old form; its options follow a colon",
     addAgent<AgentOption::Form::Xrun>},
    {"-XX:+EnableDynamicAgentLoading", "Let tools load agents later, with no warning",
     [](Draft& d, Text v) { return set(d.allowsLateAgents, std::optional(v == "+")); }},
    {"-XX:+DisableAttachMechanism", "Do not answer jcmd, jstack and jmap",
     [](Draft& d, Text v) { return set(d.allowsAttaching, v == "-"); }},
    {"-XX:+PrintFlagsFinal", "Print the main settings, under HotSpot's names",
     [](Draft& d, Text v) { return set(d.printsFlags, v == "+"); }},
    {"-XX:+PrintCommandLineFlags", "Print those that an option or the machine has decided",
     [](Draft& d, Text v) { return set(d.printsGivenFlags, v == "+"); }},
    {"-XX:-PrintWarnings", "Print none of the VM's warnings",
     [](Draft& d, Text v) { return set(d.printsWarnings, v == "+"); }},
    {"-XX:-MaxFDLimit", "Do not raise the limit on open files",
     [](Draft& d, Text v) { return set(d.raisesOpenFileLimit, v == "+"); }},
    {"-XX:+IgnoreUnrecognizedVMOptions", "Say nothing of unknown options",
     [](Draft& d, Text v) { return set(d.warnOfUnknown, v == "-"); }},

    {"--module-path=<path>", "Where application modules are",
     [](Draft& d, Text v) { return setProperty(d, "jdk.module.path", v); }},
    {"--upgrade-module-path=<path>", "Modules that replace those of the JDK",
     [](Draft& d, Text v) { return setProperty(d, "jdk.module.upgrade.path", v); }},
    {"--limit-modules=<module>,...", "Limit the observable modules",
     [](Draft& d, Text v) { return setProperty(d, "jdk.module.limitmods", v); }},
    {"--add-modules=<module>,...", "Resolve these modules too",
     [](Draft& d, Text v) { return addNumbered(d, "jdk.module.addmods", v); }},
    {"--add-reads=<module>=<target>", "Let a module read another",
     [](Draft& d, Text v) { return addNumbered(d, "jdk.module.addreads", v); }},
    {"--add-exports=<module>/<package>=<target>", "Export a package",
     [](Draft& d, Text v) { return addNumbered(d, "jdk.module.addexports", v); }},
    {"--add-opens=<module>/<package>=<target>", "Open a package to reflection",
     [](Draft& d, Text v) { return addNumbered(d, "jdk.module.addopens", v); }},
    {"--patch-module=<module>=<path>", "Override or add classes of a module", patchModule},
    {"--enable-native-access=<module>,...", "Allow restricted native operations",
     [](Draft& d, Text v) { return addNumbered(d, "jdk.module.enable.native.access", v); }},
    {"--illegal-native-access=<mode>", "On JDK 25: allow, warn or deny them elsewhere",
     [](Draft& d, Text v) { return setProperty(d, "jdk.module.illegal.native.access", v); }},
    {"--sun-misc-unsafe-memory-access=<mode>", "On JDK 25: allow, warn, debug or deny",
     [](Draft& d, Text v) { return setProperty(d, "sun.misc.unsafe.memory.access", v); }},

    {"-Xbootclasspath:<path>", "", refuseBootPath},
    {"-Xbootclasspath/p:<path>", "", refuseBootPath},
};

}  // namespace

std::span<const OptionInfo> optionTable() { return kOptions; }

}  // namespace jkiln::detail
