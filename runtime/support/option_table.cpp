#include "runtime/support/option_table.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "runtime/support/text.h"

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

template <typename T>
bool parseNumber(T& number, Text text) {
  auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

// A number of bytes, with an optional k, m, g or t.
bool parseSize(size_t& bytes, Text text) {
  size_t unit = text.empty() ? Text::npos : Text("kKmMgGtT").find(text.back());
  if (unit == Text::npos) return parseNumber(bytes, text);
  return parseNumber(bytes, text.substr(0, text.size() - 1)) &&
         !__builtin_mul_overflow(bytes, kKiB << (unit / 2 * 10), &bytes);
}

bool parsePercent(double& percent, Text text) {
  return parseNumber(percent, text) && percent >= 0 && percent <= 100;
}

bool setMaxHeap(Draft& draft, Text value) {
  if (parseSize(draft.requestedMaxHeapBytes, value) && draft.requestedMaxHeapBytes != 0) return true;
  return refuse(draft, fmt::format("Invalid maximum heap size: -Xmx{}", value));
}

bool setInitialHeap(Draft& draft, Text value) {
  return parseSize(draft.heap.initialBytes, value) ||
         refuse(draft, fmt::format("Invalid initial heap size: -Xms{}", value));
}

bool setHeapFraction(Draft& draft, Text value) {
  unsigned divisor = 0;
  return parseNumber(divisor, value) && divisor != 0 && set(draft.maxHeapPercent, 100.0 / divisor);
}

bool addOutOfMemoryCommand(Draft& draft, Text command) {
  draft.heap.outOfMemoryCommands.emplace_back(command);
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
  return subject == "jni" || subject == "module";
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
  draft.compiler.store.isOn = file != "off";
  draft.compiler.store.path = file;
  return !file.empty();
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
    } else if (item == "deopt") {
      targets.push_back(&draft.compiler.stressDeopt);
    } else if (item == "evict") {
      targets.push_back(&draft.compiler.stressEvict);
    } else if (key == "every" && parseNumber(stress.period, value) && stress.period != 0) {
      stress.mayGrow = false;
    } else if (key != "seed" || !parseNumber(stress.seed, value)) {
      return refuse(
          draft,
          fmt::format("Invalid '{}' in -XX:Stress; expected gc, deopt, evict, every=N or seed=N", item));
    }
  }
  for (StressOptions* target : targets) {
    *target = stress;
  }
  return !targets.empty();
}

// Takes `pkg.Class::method`, HotSpot's `pkg/Class.method`, or a class alone.
bool addPatterns(MethodPatterns& methods, Text list) {
  for (std::string& pattern : split(list, ',')) {
    if (!pattern.contains("::")) {
      if (pattern.contains('/') && pattern.contains('.')) {
        pattern.replace(pattern.rfind('.'), 1, "::");
      } else if (!pattern.ends_with('*')) {
        pattern += "::*";
      }
    }
    std::ranges::replace(pattern, '/', '.');
    methods.patterns.push_back(std::move(pattern));
  }
  return !list.empty();
}

// HotSpot's other commands are hints to its own compilers.
bool addCompileCommand(Draft& draft, Text value) {
  auto [command, target] = splitOnce(value, ',');
  std::string pattern(target);
  if (size_t comma = pattern.find(','); comma != std::string::npos) pattern.replace(comma, 1, "::");
  if (command == "exclude") return addPatterns(draft.compiler.excluded, pattern);
  if (command == "compileonly") return addPatterns(draft.compiler.only, pattern);
  return true;
}

bool refuseAgent(Draft& draft, Text agent) {
  return refuse(draft,
                fmt::format("Cannot load the agent '{}': jkiln does not support agents or debuggers (JVMTI)",
                            splitOnce(agent, '=').first));
}

bool ignoreRecording(Draft& draft, Text /*settings*/) {
  draft.warnings.emplace_back(
      "ignoring -XX:StartFlightRecording: jkiln does not implement the Flight Recorder");
  return true;
}

bool refuseBootPath(Draft& draft, Text /*value*/) {
  return refuse(draft,
                "-Xbootclasspath and -Xbootclasspath/p are no longer supported options; use --patch-module");
}

constexpr OptionInfo kOptions[] = {
    {"-D<name>=<value>", "Set a system property", defineProperty},

    {"-Xmx<size>", "The largest heap; by default a quarter of the memory", setMaxHeap},
    {"-Xms<size>", "The initial heap", setInitialHeap},
    {"-Xmn<size>", "The young generation", [](Draft& d, Text v) { return parseSize(d.heap.youngBytes, v); }},
    {"-Xss<size>", "The stack of a thread", [](Draft& d, Text v) { return setStack(d, v, 1); }},
    {"-XX:MaxHeapSize=<size>", "", setMaxHeap},
    {"-XX:InitialHeapSize=<size>", "", setInitialHeap},
    {"-XX:ThreadStackSize=<kilobytes>", "", [](Draft& d, Text v) { return setStack(d, v, kKiB); }},
    {"-XX:MaxRAM=<size>", "The memory that the machine is taken to have",
     [](Draft& d, Text v) { return parseSize(d.assumedMemoryBytes, v); }},
    {"-XX:MaxRAMPercentage=<n>", "The largest heap, as a share of the memory",
     [](Draft& d, Text v) { return parsePercent(d.maxHeapPercent, v); }},
    {"-XX:InitialRAMPercentage=<n>", "The initial heap, as a share of the memory",
     [](Draft& d, Text v) { return parsePercent(d.initialHeapPercent, v); }},
    {"-XX:MaxDirectMemorySize=<size>", "The limit for direct buffers", setDirectMemory},
    {"-XX:ActiveProcessorCount=<n>", "The processors that the machine is taken to have",
     [](Draft& d, Text v) { return v == "-1" || parseNumber(d.requestedProcessors, v); }},
    {"-XX:-UseContainerSupport", "Ignore the memory and CPU limits of control groups",
     [](Draft& d, Text v) { return set(d.obeyContainer, v == "+"); }},
    {"-XX:ParallelGCThreads=<n>", "The most threads that a collection uses",
     [](Draft& d, Text v) { return parseNumber(d.requestedCollectorThreads, v); }},
    {"-XX:+DisableExplicitGC", "Make System.gc() do nothing",
     [](Draft& d, Text v) { return set(d.heap.explicitCollections, v == "-"); }},
    {"-XX:+ExitOnOutOfMemoryError", "Exit with status 3 when the heap is exhausted",
     [](Draft& d, Text v) { return set(d.heap.exitOnOutOfMemory, v == "+"); }},
    {"-XX:+CrashOnOutOfMemoryError", "Abort with a crash report when the heap is exhausted",
     [](Draft& d, Text v) { return set(d.heap.crashOnOutOfMemory, v == "+"); }},
    {"-XX:OnOutOfMemoryError=<command>", "Run a shell command then; %p is the process id",
     addOutOfMemoryCommand},
    {"-XX:MaxRAMFraction=<n>", "", setHeapFraction},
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
    {"-XX:Tiers=<tier>,...", "The compilers that may be used", setTiers},
    {"-XX:Policy=<name>[,<key>=<value>...]", "How hot methods are chosen",
     [](Draft& d, Text v) { return set(d.compiler.policy, std::string(v)); }},
    {"-XX:ReservedCodeCacheSize=<size>", "The memory for compiled code",
     [](Draft& d, Text v) {
       return parseSize(d.compiler.codeCacheBytes, v) && d.compiler.codeCacheBytes != 0;
     }},
    {"-XX:CodeStore=<file|off>", "Where compiled code is kept between runs", setCodeStore},
    {"-XX:CodeStoreSize=<size>", "The size at which the store drops what was least recently used",
     setCodeStoreSize},
    {"-XX:+FinishCompilation", "At exit, wait for every compilation that is queued",
     [](Draft& d, Text v) { return set(d.compiler.finishesAtExit, v == "+"); }},
    {"-XX:CICompilerCount=<n>", "The number of compiler threads",
     [](Draft& d, Text v) { return parseNumber(d.requestedCompilerThreads, v); }},
    {"-XX:CompileTimeLimit=<n>", "The milliseconds of CPU time after which a compilation is given up",
     [](Draft& d, Text v) { return parseNumber(d.compiler.compileTimeLimitMillis, v); }},
    {"-XX:CompileMemoryLimit=<size>", "The memory at which a compilation is given up",
     [](Draft& d, Text v) { return parseSize(d.compiler.compileMemoryLimitBytes, v); }},
    {"-XX:CompileOnly=<pattern>,...", "Compile only these methods, such as java.util.*::get*",
     [](Draft& d, Text v) { return addPatterns(d.compiler.only, v); }},
    {"-XX:CompileExclude=<pattern>,...", "Never compile these methods",
     [](Draft& d, Text v) { return addPatterns(d.compiler.excluded, v); }},
    {"-XX:CompileCommand=<command>,<pattern>",
     "HotSpot's exclude and compileonly; other commands are ignored", addCompileCommand},

    {"-XX:EventLog=<file>", "Write events as JSON Lines; %p is the process id",
     [](Draft& d, Text v) { return set(d.log.eventLogPath, std::string(v)); }},
    {"-XX:+PrintCompilation", "Print compilations and deoptimizations",
     [](Draft& d, Text v) { return set(d.log.printCompilation, v == "+"); }},
    {"-verbose[:<class|gc>]", "Print each class loaded, or each collection", setVerbose},
    {"-XX:+PrintGC", "", [](Draft& d, Text v) { return set(d.log.verboseGc, v == "+"); }},
    {"-XX:PrintIR=<pattern>,...", "Print the compiler's IR for these methods",
     [](Draft& d, Text v) { return addPatterns(d.compiler.printIr, v); }},
    {"-XX:+PerfMap", "Name compiled code for Linux's perf, in /tmp/perf-<pid>.map",
     [](Draft& d, Text v) { return set(d.compiler.perfMap, v == "+"); }},
    {"-XX:+PrintPasses", "With PrintIR, print the IR after each pass too",
     [](Draft& d, Text v) { return set(d.compiler.printsPasses, v == "+"); }},
    {"-XX:+VerifyIR", "Check the compiler's IR after each pass",
     [](Draft& d, Text v) { return set(d.compiler.verifiesIr, v == "+"); }},
    {"-XX:SkipPasses=<pass>,...", "Leave out these optimizations",
     [](Draft& d, Text v) { return set(d.compiler.skippedPasses, split(v, ',')); }},
    {"-XX:Stress=<kind>,...[,every=<n>][,seed=<n>]", "Force gc, deopt or evict at about every nth chance",
     setStress},
    {"-XX:-ShowCodeDetailsInExceptionMessages", "Give no message to a NullPointerException",
     [](Draft& d, Text v) { return set(d.helpfulNullPointerMessages, v == "+"); }},
    {"-XX:MaxJavaStackTraceDepth=<n>", "The most frames in a stack trace; 0 is all",
     [](Draft& d, Text v) { return parseNumber(d.maxStackTraceDepth, v); }},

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
    {"-XX:-BytecodeVerificationRemote", "",
     [](Draft& d, Text v) { return setVerification(d, v == "+" ? "remote" : "none"); }},
    {"--enable-preview", "Allow class files that use preview features",
     [](Draft& d, Text) { return set(d.loading.enablePreview, true); }},
    {"-Xbootclasspath/a:<path>", "Append to the boot class path", appendBootPath},
    {"-Xrs", "Leave SIGINT, SIGTERM, SIGHUP and SIGQUIT alone",
     [](Draft& d, Text) { return set(d.threads.handleSignals, false); }},
    {"-XX:+ReduceSignalUsage", "", [](Draft& d, Text v) { return set(d.threads.handleSignals, v == "-"); }},
    {"-XX:+DisableAttachMechanism", "Do not answer jcmd, jstack and jmap",
     [](Draft& d, Text v) { return set(d.allowsAttaching, v == "-"); }},
    {"-XX:+PrintFlagsFinal", "Print the main settings, under HotSpot's names",
     [](Draft& d, Text v) { return set(d.printsFlags, v == "+"); }},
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

    {"-javaagent:<jar>", "", refuseAgent},
    {"-agentlib:<name>", "", refuseAgent},
    {"-agentpath:<path>", "", refuseAgent},
    {"-Xrun<name>", "", refuseAgent},
    {"-XX:StartFlightRecording<settings>", "", ignoreRecording},
    {"-Xbootclasspath:<path>", "", refuseBootPath},
    {"-Xbootclasspath/p:<path>", "", refuseBootPath},
};

// clang-format off
constexpr const char* kIgnored[] = {
    "-Xlog", "-Xlog:*", "-Xloggc:*", "-Xshare:*", "-Xdebug", "-Xnoagent", "-Xnoclassgc", "-Xcheck:jni", "-Xfuture",
    "-Xmaxf*", "-Xminf*", "--illegal-access=*",
    // Collectors
    "Use*GC", "G1*", "Z[A-Z]*", "Shenandoah*", "CMS*", "GC*", "*GCThreads", "MaxGCPauseMillis", "NewRatio", "NewSize",
    "MaxNewSize", "OldSize", "MinHeapSize", "SoftMaxHeapSize", "*SurvivorRatio", "*TenuringThreshold", "*HeapFreeRatio",
    "InitiatingHeapOccupancyPercent", "AdaptiveSizePolicyWeight", "UseAdaptiveSizePolicy", "ParallelRefProcEnabled",
    "ExplicitGCInvokes*", "ScavengeBeforeFullGC", "UseGCOverheadLimit", "SoftRefLRUPolicyMSPerMB", "*TLAB*",
    "UseStringDeduplication", "MinRAMPercentage", "*RAMFraction", "ClassUnloading", "UseCondCardMark",
    "PretenureSizeThreshold", "ParGC*", "MaxGCMinorPauseMillis",
    // Memory
    "AlwaysPreTouch", "UseCompressed*", "CompressedClassSpaceSize", "*MetaspaceSize", "*PermSize", "*LargePage*",
    "UseTransparentHugePages", "UseNUMA", "StringTableSize", "NativeMemoryTracking", "TrimNativeHeapInterval",
    "CompactStrings", "*Contended", "*ActAsServerClassMachine", "UseContainerCpuShares",
    // Compilers
    "Tier[0-9]*", "TieredCompilation", "TieredStopAtLevel", "CompileThreshold*", "*InlineSize", "MaxInlineLevel",
    "InlineSmallCode", "InitialCodeCacheSize", "UseCodeCacheFlushing", "SegmentedCodeCache", "DoEscapeAnalysis",
    "OptimizeStringConcat", "DontCompileHugeMethods", "UseAVX", "UseSSE", "UseCountedLoopSafepoints",
    "OmitStackTraceInFastThrow", "PreserveFramePointer", "DebugNonSafepoints", "*BiasedLocking*",
    "Eliminate*", "UseSuperWord", "MaxTrivialSize", "MaxNodeLimit", "TypeProfile*", "CompilationMode", "*CodeHeapSize",
    "LoopStripMining*", "GuaranteedSafepointInterval", "BytecodeVerificationLocal",
    // Class data sharing
    "SharedArchiveFile", "ArchiveClassesAtExit", "AutoCreateSharedArchive", "UseSharedSpaces", "AOT*",
    // Diagnostics
    "Unlock*VMOptions", "HeapDump*", "ErrorFile", "OnError", "FlightRecorder*", "SuppressFatalErrorMessage",
    "CreateCoredumpOnCrash", "PrintGC?*", "PrintTenuringDistribution", "PrintCommandLineFlags", "PrintWarnings",
    "*GCLogFile*", "UsePerfData", "PerfDisableSharedMem", "EnableDynamicAgentLoading",
    "DisplayVMOutput*", "*ThreadPriorit*", "MaxFDLimit",
};
// clang-format on

}  // namespace

std::span<const OptionInfo> optionTable() { return kOptions; }

std::span<const char* const> ignoredOptions() { return kIgnored; }

}  // namespace jkiln::detail
