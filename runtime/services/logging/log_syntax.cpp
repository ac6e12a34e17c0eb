#include "runtime/services/logging/log_syntax.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "runtime/base/text.h"

namespace jkiln {

namespace {

using Outcome = std::expected<void, std::string>;

// From LogLevel::Trace on.
constexpr auto kLevelNames =
    std::to_array<std::string_view>({"trace", "debug", "info", "warning", "error", "off"});

struct DecoratorName {
  std::string_view whole;
  std::string_view brief;
};

constexpr std::array<DecoratorName, kDecoratorCount> kDecoratorNames = {{
    {"time", "t"},
    {"utctime", "utc"},
    {"uptime", "u"},
    {"timemillis", "tm"},
    {"uptimemillis", "um"},
    {"timenanos", "tn"},
    {"uptimenanos", "un"},
    {"hostname", "hn"},
    {"pid", "p"},
    {"tid", "ti"},
    {"level", "l"},
    {"tags", "tg"},
}};

std::string lowered(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return result;
}

// With a star a set may have further tags.
bool selects(std::string_view pattern, std::string_view tagSet) {
  if (pattern == "all") return true;
  const bool isOpen = pattern.ends_with('*');
  const std::vector<std::string> wanted = split(pattern.substr(0, pattern.size() - (isOpen ? 1 : 0)), '+');
  const std::vector<std::string> tags = split(tagSet, ',');
  return (isOpen || wanted.size() == tags.size()) && std::ranges::all_of(wanted, [&](const std::string& tag) {
           return std::ranges::count(tags, tag) != 0;
         });
}

Outcome parseSelectors(LogRequest& request, std::string_view text) {
  for (const std::string& selector : split(lowered(text.empty() ? "all" : text), ',')) {
    const auto [pattern, levelName] = splitOnce(selector, '=');
    const auto* name = std::ranges::find(kLevelNames, selector.contains('=') ? levelName : "info");
    if (name == kLevelNames.end())
      return std::unexpected(fmt::format("Invalid level '{}' in log selection.", levelName));
    const auto level = static_cast<LogLevel>(name - kLevelNames.begin() + 1);
    bool isIdle = true;
    for (size_t index = 0; index < kTagSets.size(); ++index) {
      if (!selects(pattern, kTagSets[index])) continue;
      request.levels[index] = level;
      isIdle = false;
    }
    if (isIdle && level < LogLevel::Warning) request.idleSelectors.emplace_back(pattern);
  }
  return {};
}

Outcome parseOutput(LogRequest& request, std::string_view text) {
  if (text.empty() || text == "stdout") {
    request.output = "stdout";
  } else if (text == "stderr" || text.starts_with('#')) {
    request.output = text;
  } else if (text == "file=") {
    return std::unexpected("The log file has no name.");
  } else {
    request.output = text.starts_with("file=") ? std::string(text) : fmt::format("file={}", text);
  }
  return {};
}

Outcome parseDecorators(LogRequest& request, std::string_view text) {
  if (text == "none") return {};
  for (const std::string& word : split(lowered(text.empty() ? "uptime,level,tags" : text), ',')) {
    const auto* found = std::ranges::find_if(
        kDecoratorNames, [&](const DecoratorName& name) { return word == name.whole || word == name.brief; });
    if (found == kDecoratorNames.end()) return std::unexpected(fmt::format("Invalid decorator '{}'.", word));
    request.decorators.set(found - kDecoratorNames.begin());
  }
  return {};
}

Outcome parseOptions(LogRequest& request, std::string_view text) {
  constexpr size_t kMostFiles = 1000;
  LogRotation& rotation = request.rotation;
  for (const std::string& option : split(text, ',')) {
    const auto [key, value] = splitOnce(option, '=');
    // No message has more than one line, so there is nothing to fold.
    const bool isValid = key == "filecount"
                             ? parseNumber(rotation.fileCount, value) && rotation.fileCount <= kMostFiles
                         : key == "filesize" ? parseSize(rotation.fileBytes, value)
                                             : key == "foldmultilines";
    if (!isValid) return std::unexpected(fmt::format("Invalid option '{}' for log output.", option));
  }
  return {};
}

}  // namespace

std::string_view nameOf(LogLevel level) { return kLevelNames[std::to_underlying(level) - 1]; }

std::optional<size_t> findTagSet(std::string_view tags) {
  const auto* found = std::ranges::find(kTagSets, tags);
  return found != kTagSets.end() ? std::optional<size_t>(found - kTagSets.begin()) : std::nullopt;
}

std::string describe(Decorators decorators) {
  std::vector<std::string_view> names;
  for (size_t index = 0; index < kDecoratorCount; ++index) {
    if (decorators[index]) names.push_back(kDecoratorNames[index].whole);
  }
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ","));
}

std::expected<LogRequest, std::string> parseLogRequest(std::string_view selectors, std::string_view output,
                                                       std::string_view decorators,
                                                       std::string_view options) {
  LogRequest request;
  for (const Outcome& outcome : {parseSelectors(request, selectors), parseOutput(request, output),
                                 parseDecorators(request, decorators), parseOptions(request, options)}) {
    if (!outcome) return std::unexpected(outcome.error());
  }
  return request;
}

std::expected<LogRequest, std::string> parseLogRequest(std::string_view text) {
  constexpr size_t kPartCount = 4;
  std::optional<std::vector<std::string>> parts = splitQuoted(text, ':');
  if (!parts) return std::unexpected("A quote is not closed.");
  if (parts->size() > kPartCount) return std::unexpected("It has more than four parts.");
  parts->resize(kPartCount);
  return parseLogRequest((*parts)[0], (*parts)[1], (*parts)[2], (*parts)[3]);
}

std::string logHelp() {
  return fmt::format(
      "-Xlog:[selectors][:[output][:[decorators][:options]]]\n"
      "  A selector is tag[+tag...][*][=level], or all. -Xlog:disable turns all logging off.\n"
      "Available log levels: {}\nAvailable tag sets: {}\nAvailable log decorators: {}, or none\n"
      "Available log outputs: stdout, stderr, file=<name>, where %p is the process id, %t the time and %hn "
      "the host\n"
      "Available options: filecount=<n>, filesize=<size>\n",
      fmt::join(kLevelNames, ", "), fmt::join(kTagSets, " "), describe(Decorators().set()));
}

}  // namespace jkiln
