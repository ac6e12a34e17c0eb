#include "runtime/vm/options/ignored_options.h"

#include <fnmatch.h>

#include <algorithm>
#include <string>

#include "runtime/base/options.h"
#include "runtime/base/text.h"

namespace jkiln {
namespace {

// In these patterns `-XX` options appear as bare names.
struct Missing {
  const char* pattern;
  std::string_view feature;
};

constexpr std::string_view kLogging = "the logs of JDK 8; see -Xlog";
constexpr std::string_view kArchives = "archives of classes; the boot image and the code store do their job";

constexpr Missing kMissing[] = {
    {"PrintGC?*", kLogging},
    {"PrintTenuringDistribution", kLogging},
    {"*GCLogFile*", kLogging},
    {"DisplayVMOutput", kLogging},
    {"DisplayVMOutputToStderr", kLogging},
    {"HeapDump*FullGC", "heap dumps around full collections"},
    {"UseContainerCpuShares", "a count of processors from CPU shares"},
    {"--illegal-access=*", "it, and the JDK has not since release 17"},
    {"ArchiveClassesAtExit", kArchives},
    {"AOTCacheOutput", kArchives},
    {"AOTConfiguration", kArchives},
};

// clang-format off
constexpr const char* kUnnoticeable[] = {
    // These ask for what is so anyway, or do nothing in HotSpot either.
    "-Xdebug", "-Xnoagent", "*PermSize", "Unlock*VMOptions", "FlightRecorder", "NativeMemoryTracking", "DisplayVMOutputToStdout",
    "PreserveFramePointer", "DebugNonSafepoints", "OmitStackTraceInFastThrow",
    // Collectors
    "-Xmaxf*", "-Xminf*", "Use*GC", "G1*", "Z[A-Z]*", "Shenandoah*", "CMS*", "GC*", "*GCThreads", 
    "NewRatio", "NewSize", "MaxNewSize", "OldSize", "MinHeapSize", "SoftMaxHeapSize", "*SurvivorRatio",
    "*TenuringThreshold", "*HeapFreeRatio", "InitiatingHeapOccupancyPercent", "AdaptiveSizePolicyWeight",
    "UseAdaptiveSizePolicy", "ParallelRefProcEnabled", "ExplicitGCInvokesConcurrentAndUnloadsClasses", "ScavengeBeforeFullGC",
    "UseGCOverheadLimit", "*TLAB*", "UseStringDeduplication", "UseCondCardMark", "PretenureSizeThreshold", "ParGC*",
    "MaxGCMinorPauseMillis", "ClassUnloadingWithConcurrentMark",
    // Memory
    "UseCompressed*", "UseCompactObjectHeaders", "CompressedClassSpaceSize", "MetaspaceSize", "*MetaspaceFreeRatio",
    "*LargePage*", "UseTransparentHugePages", "UseNUMA", "StringTableSize", "TrimNativeHeapInterval", "CompactStrings",
    "*Contended", "*ActAsServerClassMachine",
    // Compilers and threads
    "Tier[0-9]*", "TieredCompilation", "TieredStopAtLevel", "CompileThreshold*", "*InlineSize", "MaxInlineLevel",
    "InlineSmallCode", "InitialCodeCacheSize", "UseCodeCacheFlushing", "SegmentedCodeCache", "DoEscapeAnalysis",
    "OptimizeStringConcat", "DontCompileHugeMethods", "UseAVX", "UseSSE", "UseCountedLoopSafepoints", "*BiasedLocking*",
    "Eliminate*", "UseSuperWord", "MaxTrivialSize", "MaxNodeLimit", "TypeProfile*", "CompilationMode", "*CodeHeapSize",
    "LoopStripMining*", "GuaranteedSafepointInterval", "*ThreadPriorit*",
    // Class data sharing
    "SharedArchiveFile", "AutoCreateSharedArchive", "UseSharedSpaces", "AOT*",
};
// clang-format on

// What is not there need not be switched off.
bool switchesOff(std::string_view argument) {
  return argument.starts_with("-XX:-") || argument.ends_with("=off");
}

}  // namespace

std::optional<std::string_view> findIgnoredOption(std::string_view argument) {
  const bool hasBareName = argument.starts_with("-XX:");
  const std::string name(hasBareName ? nameOfOption(argument) : argument);
  const auto matches = [&](const char* pattern) {
    return (pattern[0] == '-') != hasBareName && fnmatch(pattern, name.c_str(), 0) == 0;
  };
  if (const auto* missing = std::ranges::find_if(kMissing, matches, &Missing::pattern);
      missing != std::end(kMissing)) {
    return switchesOff(argument) ? "" : missing->feature;
  }
  if (std::ranges::any_of(kUnnoticeable, matches)) return "";
  return std::nullopt;
}

}  // namespace jkiln
