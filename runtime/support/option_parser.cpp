#include "runtime/support/option_parser.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include <fmt/core.h>

#include "runtime/jdk/releases/release.h"
#include "runtime/support/option_table.h"
#include "runtime/support/os.h"
#include "runtime/support/text.h"

namespace jkiln {
namespace {

using detail::OptionDraft;
using detail::OptionInfo;

constexpr size_t kMinHeapBytes = 2 * kMiB;
constexpr std::string_view kOptionsFile = "-XX:VMOptionsFile=";

bool isFlag(std::string_view option) { return option.starts_with("-XX:+") || option.starts_with("-XX:-"); }

// `Name` of `-XX:+Name` or `-XX:Name=value`.
std::string_view nameOf(std::string_view option) {
  return splitOnce(option.substr(isFlag(option) ? 5 : 4), '=').first;
}

// The value that `argument` gives to the option with this syntax, if it is that option.
std::optional<std::string_view> match(std::string_view syntax, std::string_view argument) {
  if (isFlag(syntax)) {
    if (isFlag(argument) && argument.substr(5) == syntax.substr(5)) return argument.substr(4, 1);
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

bool isIgnored(std::string_view argument) {
  std::string name(argument.starts_with("-XX:") ? nameOf(argument) : argument);
  return std::ranges::any_of(detail::ignoredOptions(), [&](const char* pattern) {
    return (pattern[0] == '-') != argument.starts_with("-XX:") && fnmatch(pattern, name.c_str(), 0) == 0;
  });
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
    return option.syntax.starts_with("-XX:") ? editDistance(name, nameOf(option.syntax)) : SIZE_MAX;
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

// A quarter of the memory, but up to half of a small machine's.
size_t defaultMaxHeap(size_t memoryBytes) {
  return std::max(memoryBytes / 4, std::min(memoryBytes / 2, 128 * kMiB));
}

class Parser {
 public:
  explicit Parser(const OptionSources& sources) : sources_(sources) {}

  ParsedOptions parse() && {
    setDefaultProperties();
    if (applyVariable("JAVA_TOOL_OPTIONS") && applyAll(sources_.arguments) &&
        applyVariable("_JAVA_OPTIONS") && reportUnknown() && sizeForMachine()) {
      setFixedProperties();
    }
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
    return applyText(text, name);
  }

  bool applyText(std::string_view text, std::string_view origin) {
    std::optional<std::vector<std::string>> words = splitWords(text);
    return words ? applyAll(*words) : fail(fmt::format("Unmatched quote in {}", origin));
  }

  bool applyFile(const std::string& path) {
    if (inFile_)
      return fail(fmt::format("The options file '{}' is named by another, which is not allowed", path));
    std::optional<std::string> text = os::readFile(path);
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
      if (option.apply(draft_, *value)) return true;
      if (!draft_.problem.empty()) return fail(draft_.problem);
      return fail(fmt::format("Improperly specified VM option '{}'; expected {}", argument, option.syntax));
    }
    if (!isIgnored(argument)) unknown_.push_back(argument);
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
                                            argument, nearestOption(nameOf(argument))));
    }
    return true;
  }

  bool sizeForMachine() {
    const Machine& machine = draft_.obeyContainer ? sources_.container : sources_.host;
    auto orElse = [](auto requested, auto otherwise) { return requested != 0 ? requested : otherwise; };
    unsigned processors = orElse(draft_.requestedProcessors, machine.processorCount);
    draft_.threads.processorCount = processors;
    draft_.heap.workerCount = orElse(draft_.requestedCollectorThreads, processors);
    draft_.compiler.threadCount = orElse(draft_.requestedCompilerThreads, std::clamp(processors / 2, 1U, 8U));

    size_t memoryBytes = orElse(draft_.assumedMemoryBytes, machine.memoryBytes);
    HeapOptions& heap = draft_.heap;
    size_t share = orElse(shareOf(memoryBytes, draft_.maxHeapPercent), defaultMaxHeap(memoryBytes));
    share = std::clamp(share, kMinHeapBytes, kHeapLimitBytes);
    heap.maxBytes = orElse(draft_.requestedMaxHeapBytes, std::max(share, heap.initialBytes));
    heap.initialBytes =
        orElse(heap.initialBytes, std::min(shareOf(memoryBytes, draft_.initialHeapPercent), heap.maxBytes));

    constexpr std::string_view kHeading = "Error occurred during initialization of VM";
    if (heap.maxBytes < kMinHeapBytes) return fail(fmt::format("{}\nToo small maximum heap", kHeading));
    if (heap.maxBytes > kHeapLimitBytes) {
      return fail(
          fmt::format("{}\nToo large maximum heap: the limit is {} GiB", kHeading, kHeapLimitBytes / kGiB));
    }
    if (heap.initialBytes > heap.maxBytes) {
      return fail(
          fmt::format("{}\nInitial heap size set to a larger value than the maximum heap size", kHeading));
    }
    return true;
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
    draft_.setProperty("java.vm.name", "jkiln 64-Bit Server VM");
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

ParsedOptions parseOptions(const OptionSources& sources) { return Parser(sources).parse(); }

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
