#include "runtime/vm/options/option_parser.h"

#include <algorithm>
#include <cctype>
#include <numeric>

#include <fmt/core.h>

#include "runtime/base/os.h"
#include "runtime/library/release.h"
#include "runtime/vm/options/ignored_options.h"
#include "runtime/vm/options/option_table.h"

namespace jkiln {
namespace {

// Half of a small machine, and a quarter of what a large one has beyond that. They start only as work queues
// up.
unsigned llvmThreadsFor(unsigned processors) {
  return std::clamp(std::min(processors / 2, 4 + processors / 4), 1U, 32U);
}

using detail::OptionDraft;
using detail::OptionInfo;

constexpr size_t kMinHeapBytes = 2 * kMiB;
constexpr std::string_view kOptionsFile = "-XX:VMOptionsFile=";

// The value that `argument` gives to the option with this syntax, if it is that option.
std::optional<std::string_view> match(std::string_view syntax, std::string_view argument) {
  if (isFlagOption(syntax)) {
    if (isFlagOption(argument) && argument.substr(5) == syntax.substr(5)) return argument.substr(4, 1);
    return std::nullopt;
  }
  std::string_view stem = syntax.substr(0, syntax.find_first_of("<["));
  if (!argument.starts_with(stem)) return std::nullopt;
  std::string_view value = argument.substr(stem.size());
  std::string_view form = syntax.substr(stem.size());
  if (value.empty() || form.starts_with('<')) return value;
  if (form.starts_with("[:") && value.starts_with(':')) return value.substr(1);
  return std::nullopt;
}

size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t column = 1; column < row.size(); ++column) {
      size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

std::string_view nearestOption(std::string_view name) {
  auto distance = [&](const OptionInfo& option) {
    return option.syntax.starts_with("-XX:") ? editDistance(name, nameOfOption(option.syntax)) : SIZE_MAX;
  };
  return std::ranges::min(detail::optionTable(), {}, distance).syntax;
}

// Words are separated by white space, which either kind of quote protects. Nothing if a quote is not closed.
std::optional<std::vector<std::string>> splitWords(std::string_view text) {
  std::vector<std::string> words;
  bool inWord = false;
  char quote = 0;
  for (char letter : text) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true)) words.emplace_back();
    if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) return std::nullopt;
  return words;
}

bool isAddedByLauncher(std::string_view argument) {
  return argument.starts_with("-Djava.class.path=") || argument.starts_with("-Dsun.java.command=") ||
         argument.starts_with("-Dsun.java.launcher");
}

size_t shareOf(size_t bytes, double percent) {
  return static_cast<size_t>(static_cast<double>(bytes) * percent / 100);
}

// The share for small machines applies where it gives less than this. Elsewhere the default is no less.
constexpr size_t kSmallHeapBytes = 128 * kMiB;

// A heap that is only a little too large for one alignment would hold less with the next.
size_t roundedHeapBytes(size_t bytes) {
  for (unsigned shift = kLeastAlignmentShift; shift < kMostAlignmentShift; ++shift) {
    if (bytes <= heapLimitBytes(shift) + heapLimitBytes(shift) / 4)
      return std::min(bytes, heapLimitBytes(shift));
  }
  return std::min(bytes, heapLimitBytes(kMostAlignmentShift));
}

size_t heapShareOf(size_t memoryBytes, const OptionDraft& draft) {
  const size_t smallShare = shareOf(memoryBytes, draft.smallMachineHeapPercent.value_or(50));
  if (draft.smallMachineHeapPercent && smallShare < kSmallHeapBytes) return smallShare;
  if (draft.maxHeapPercent != 0) return shareOf(memoryBytes, draft.maxHeapPercent);
  return std::max(memoryBytes / 4, std::min(smallShare, kSmallHeapBytes));
}

class Parser {
 public:
  explicit Parser(const OptionSources& sources) : sources_(sources) {}

  ParsedOptions parse() && {
    setDefaultProperties();
    if (applyVariable("JAVA_TOOL_OPTIONS") && applyAll(sources_.arguments) &&
        applyVariable("_JAVA_OPTIONS") && reportUnknown() && sizeForMachine()) {
      setFixedProperties();
      addImpliedLogs();
    }
    if (!draft_.printsWarnings) draft_.warnings.clear();
    for (const std::string& warning : draft_.warnings) {
      result_.notes.push_back("jkiln: warning: " + warning);
    }
    result_.options = std::move(static_cast<Options&>(draft_));
    return std::move(result_);
  }

 private:
  bool fail(std::string error) {
    result_.error = std::move(error);
    return false;
  }

  bool applyVariable(const char* name) {
    const char* text = sources_.environment(name);
    if (text == nullptr || *text == 0) return true;
    result_.notes.push_back(fmt::format("Picked up {}: {}", name, text));
    const size_t earlierCount = draft_.arguments.size();
    const bool isApplied = applyText(text, name);
    draft_.environmentArguments.insert(draft_.environmentArguments.end(),
                                       draft_.arguments.begin() + earlierCount, draft_.arguments.end());
    return isApplied;
  }

  bool applyText(std::string_view text, std::string_view origin) {
    std::optional<std::vector<std::string>> words = splitWords(text);
    return words ? applyAll(*words) : fail(fmt::format("Unmatched quote in {}", origin));
  }

  bool applyFile(const std::string& path) {
    if (inFile_)
      return fail(fmt::format("The options file '{}' is named by another, which is not allowed", path));
    std::optional<std::string> text = os::readText(path);
    if (!text) return fail(fmt::format("Could not open options file '{}'", path));
    inFile_ = true;
    bool applied = applyText(*text, path);
    inFile_ = false;
    return applied;
  }

  bool applyAll(const std::vector<std::string>& arguments) {
    return std::ranges::all_of(arguments, [&](const std::string& argument) { return apply(argument); });
  }

  bool apply(const std::string& argument) {
    if (argument.starts_with(kOptionsFile)) return applyFile(argument.substr(kOptionsFile.size()));
    if (!isAddedByLauncher(argument)) draft_.arguments.push_back(argument);
    for (const OptionInfo& option : detail::optionTable()) {
      std::optional<std::string_view> value = match(option.syntax, argument);
      if (!value) continue;
      if (option.apply(draft_, *value)) {
        for (MethodPatterns* methods : {&draft_.compiler.excluded, &draft_.compiler.only}) {
          methods->sources.resize(methods->patterns.size(), argument);
        }
        return true;
      }
      if (!draft_.problem.empty()) return fail(draft_.problem);
      return fail(fmt::format("Improperly specified VM option '{}'; expected {}", argument, option.syntax));
    }
    const std::optional<std::string_view> missing = findIgnoredOption(argument);
    if (!missing) {
      unknown_.push_back(argument);
    } else if (!missing->empty()) {
      draft_.warnings.push_back(fmt::format("ignoring {}: jkiln does not support {}", argument, *missing));
    }
    return true;
  }

  // Done last, because the option that asks for silence may follow the unknown one.
  bool reportUnknown() {
    if (!draft_.warnOfUnknown) return true;
    for (const std::string& argument : unknown_) {
      // JNI lets an embedder ask to ignore only options that begin with -X or _.
      if (sources_.ignoreUnrecognized && (argument.starts_with("-X") || argument.starts_with('_'))) continue;
      if (!argument.starts_with("-XX:")) return fail(fmt::format("Unrecognized option: {}", argument));
      draft_.warnings.push_back(fmt::format("ignoring the unknown option {}; the nearest known is {}",
                                            argument, nearestOption(nameOfOption(argument))));
    }
    return true;
  }

  bool sizeForMachine() {
    const Machine& machine = draft_.obeyContainer ? sources_.container : sources_.host;
    auto orElse = [](auto requested, auto otherwise) { return requested != 0 ? requested : otherwise; };
    unsigned processors = orElse(draft_.requestedProcessors, machine.processorCount);
    draft_.threads.processorCount = draft_.heap.processorCount = processors;
    if (draft_.requestedProcessors == 0)
      draft_.threads.processorSource =
          draft_.obeyContainer ? ProcessorSource::Container : ProcessorSource::Host;
    draft_.heap.workerCount = orElse(draft_.requestedCollectorThreads, processors);
    draft_.compiler.llvmThreadCount = orElse(draft_.requestedCompilerThreads, llvmThreadsFor(processors));
    draft_.compiler.quickThreadCount =
        std::min(std::clamp(processors / 8, 1U, 8U), draft_.compiler.llvmThreadCount);

    size_t memoryBytes = orElse(draft_.assumedMemoryBytes, machine.memoryBytes);
    HeapOptions& heap = draft_.heap;
    // A heap reserves about twice its size, and so does a code cache.
    const size_t limitedBytes = std::min(machine.addressSpaceBytes / 4, machine.dataBytes / 2);
    const size_t share =
        roundedHeapBytes(std::max(std::min(heapShareOf(memoryBytes, draft_), limitedBytes), kMinHeapBytes));
    size_t& cacheBytes = draft_.compiler.codeCacheBytes;
    cacheBytes = orElse(draft_.requestedCodeCacheBytes, std::min(cacheBytes, machine.addressSpaceBytes / 32));
    heap.maxBytes = orElse(draft_.requestedMaxHeapBytes, std::max(share, heap.initialBytes));
    heap.initialBytes =
        orElse(heap.initialBytes, std::min(shareOf(memoryBytes, draft_.initialHeapPercent), heap.maxBytes));

    heap.pauseGoalMillis = orElse(draft_.requestedPauseMillis, heap.pauseGoalMillis);
    while (heap.alignmentShift < kMostAlignmentShift && heap.maxBytes > heapLimitBytes(heap.alignmentShift)) {
      ++heap.alignmentShift;
    }

    constexpr std::string_view kHeading = "Error occurred during initialization of VM";
    if (heap.maxBytes < kMinHeapBytes) return fail(fmt::format("{}\nToo small maximum heap", kHeading));
    if (heap.maxBytes > heapLimitBytes(kMostAlignmentShift)) {
      return fail(fmt::format("{}\nToo large maximum heap: the limit is {} GiB", kHeading,
                              heapLimitBytes(kMostAlignmentShift) / kGiB));
    }
    if (heap.initialBytes > heap.maxBytes) {
      return fail(
          fmt::format("{}\nInitial heap size set to a larger value than the maximum heap size", kHeading));
    }
    return true;
  }

  // That a recording has started is said unless -Xlog says otherwise.
  void addImpliedLogs() {
    std::vector<std::string>& logs = draft_.log.unified;
    if (!draft_.diagnostics.recordings.empty()) logs.insert(logs.begin(), "jfr+startup");
    const std::string tags = draft_.logsCollectionDetails ? "gc*" : "gc";
    if (!draft_.collectionLogPath.empty()) {
      logs.push_back(fmt::format("{}:file=\"{}\"", tags, draft_.collectionLogPath));
    } else if (draft_.logsCollections || draft_.logsCollectionDetails) {
      logs.push_back(tags);
    }
  }

  // Those that -D may replace.
  void setDefaultProperties() {
    draft_.javaHome = sources_.javaHome;
    draft_.setProperty("java.home", sources_.javaHome);
    draft_.setProperty("sun.boot.library.path", sources_.javaHome + "/lib");
    const char* classPath = sources_.environment("CLASSPATH");
    draft_.setProperty("java.class.path", classPath != nullptr ? classPath : "");
    const char* userLibraries = sources_.environment("LD_LIBRARY_PATH");
    draft_.setProperty(
        "java.library.path",
        fmt::format(
            "{0}{1}/usr/java/packages/lib:/usr/lib/{2}/jni:/lib/{2}:/usr/lib/{2}:/usr/lib/jni:/lib:/usr/lib",
            userLibraries != nullptr ? userLibraries : "", userLibraries != nullptr ? ":" : "",
            JKILN_MULTIARCH));
  }

  void setFixedProperties() {
    // JMH gives its hints only to a VM with OpenJDK, HotSpot or GraalVM in its name.
    draft_.setProperty("java.vm.name", "jkiln 64-Bit Server VM for OpenJDK");
    draft_.setProperty("java.vm.version", JKILN_VERSION);
    draft_.setProperty("java.vm.vendor", "jkiln");
    draft_.setProperty("java.vm.specification.name", "Java Virtual Machine Specification");
    draft_.setProperty("java.vm.specification.vendor", "Oracle Corporation");
    draft_.setProperty("java.vm.specification.version", std::to_string(jdkRelease().number));
    draft_.setProperty("java.vm.compressedOopsMode", "Zero based");
    draft_.setProperty("jdk.debug", "release");
    ExecutionMode mode = draft_.compiler.mode;
    draft_.setProperty("java.vm.info", mode == ExecutionMode::Mixed           ? "mixed mode"
                                       : mode == ExecutionMode::InterpretOnly ? "interpreted mode"
                                                                              : "compiled mode");
    if (mode != ExecutionMode::InterpretOnly)
      draft_.setProperty("sun.management.compiler", "jkiln LLVM compiler");
  }

  const OptionSources& sources_;
  OptionDraft draft_;
  ParsedOptions result_;
  std::vector<std::string> unknown_;
  bool inFile_ = false;
};

}  // namespace

ParsedOptions parseOptions(const OptionSources& sources) {
  ParsedOptions parsed = Parser(sources).parse();
  if (!parsed.error.empty() || parsed.options.loading.bootImage != ImageMode::Create) return parsed;
  // An image serves every run, so nothing of this one may go into it.
  const OptionSources plain{.arguments = {"-Xshare:dump", "-Xint", "-Xmx128m", "-Xrs",
                                          "-XX:+DisableAttachMechanism", "-XX:-UsePerfData"},
                            .javaHome = sources.javaHome,
                            .host = sources.host,
                            .container = sources.container};
  return Parser(plain).parse();
}

std::string optionHelp() {
  std::string help;
  auto addLine = [&](std::string_view syntax, std::string_view text) {
    help += fmt::format("  {:<45} {}\n", syntax, text);
  };
  for (const OptionInfo& option : detail::optionTable()) {
    if (!option.help.empty()) addLine(option.syntax, option.help);
  }
  addLine(fmt::format("{}<file>", kOptionsFile), "Read more options from a file");
  return help;
}

}  // namespace jkiln
