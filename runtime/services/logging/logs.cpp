#include "runtime/services/logging/logs.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/base/warning.h"
#include "runtime/threads/stopping.h"

namespace jkiln {

std::string Logs::start(const LogOptions& options) {
  std::vector<std::string> idleSelectors;
  LogRequest warnings{.output = "stdout"};
  warnings.levels.fill(LogLevel::Warning);
  for (const Decorator decorator : {Decorator::Uptime, Decorator::Level, Decorator::Tags}) {
    warnings.decorators.set(std::to_underlying(decorator));
  }
  std::ignore = configure(warnings);
  std::ignore = configure({.output = "stderr", .decorators = warnings.decorators});  // It is always #1.
  for (const std::string& text : options.unified) {
    if (text == "help") {
      os::writeAll(STDOUT_FILENO, logHelp());
      std::_Exit(EXIT_SUCCESS);
    }
    if (text == "disable") disable();
    if (text == "disable" || text.starts_with("async")) continue;
    const auto request = parseLogRequest(text);
    const auto outcome = request ? configure(*request) : std::unexpected(request.error());
    if (!outcome) return fmt::format("{}\nInvalid -Xlog option '-Xlog:{}'", outcome.error(), text);
    for (const std::string& selector : request->idleSelectors) {
      if (std::ranges::count(idleSelectors, selector) == 0) idleSelectors.push_back(selector);
    }
  }
  if (!idleSelectors.empty())
    warn("-Xlog has no messages for {}; -Xlog:help lists the tags", fmt::join(idleSelectors, ", "));
  if (!options.unified.empty()) announce();
  return "";
}

void Logs::stop() {
  sumUp();
  flush();
}

std::expected<void, std::string> Logs::configure(const LogRequest& request) {
  const MutexLock lock(mutex_);
  auto output = std::ranges::find(outputs_, request.output, [](const auto& each) { return each->name(); });
  if (request.output.starts_with('#')) {
    size_t index = 0;
    if (!parseNumber(index, std::string_view(request.output).substr(1)) || index >= outputs_.size())
      return std::unexpected(fmt::format("There is no log output {}.", request.output));
    output = outputs_.begin() + static_cast<ptrdiff_t>(index);
  }
  if (output == outputs_.end()) {
    auto opened = LogOutput::open(request);
    if (!opened) return std::unexpected(opened.error());
    output = outputs_.insert(outputs_.end(), std::move(*opened));
  }
  (*output)->configure(request);
  noteLevels();
  return {};
}

void Logs::disable() {
  const MutexLock lock(mutex_);
  outputs_.clear();
  noteLevels();
}

void Logs::noteLevels() {
  for (size_t tagSet = 0; tagSet < kTagSets.size(); ++tagSet) {
    LogLevel least = LogLevel::Off;
    for (const auto& output : outputs_) {
      least = std::min(least, output->levelOf(tagSet));
    }
    levels_[tagSet] = least;
  }
  const bool wantsAny = std::ranges::any_of(levels_, [](LogLevel level) { return level <= LogLevel::Info; });
  follow(Topic::Classes, wants("class,load") || wants("class,unload"));
  follow(Topic::Collections, wantsAny);
  follow(Topic::Safepoints, wantsAny);
}

void Logs::rotate() {
  const MutexLock lock(mutex_);
  for (const auto& output : outputs_) {
    output->rotate();
  }
}

std::string Logs::describeOutputs() {
  const MutexLock lock(mutex_);
  std::string text = "Log output configuration:\n";
  for (size_t index = 0; index < outputs_.size(); ++index) {
    text += fmt::format(" #{}: {}\n", index, outputs_[index]->describe());
  }
  return text;
}

LogLevel Logs::levelOf(std::string_view tags) const {
  const std::optional<size_t> tagSet = findTagSet(tags);
  return tagSet ? levels_[*tagSet].load() : LogLevel::Off;
}

void Logs::write(std::string_view tags, std::string text, LogLevel level) {
  writeAt(os::monotonicNanos(), tags, std::move(text), level);
}

void Logs::writeAt(int64_t monotonicNanos, std::string_view tags, std::string text, LogLevel level) {
  if (!wants(tags, level)) return;
  const int64_t wallClockNanos = os::wallClockNanos() - (os::monotonicNanos() - monotonicNanos);
  LogMessage message{*findTagSet(tags), level, std::move(text), monotonicNanos, wallClockNanos, gettid()};
  if (const Thread* thread = Thread::current(); thread != nullptr && StoppedWorld::isHeldBy(*thread))
    return waiting_.push_back(std::move(message));
  const MutexLock lock(mutex_);
  for (const auto& output : outputs_) {
    output->write(message);
  }
}

void Logs::flush() {
  if (waiting_.empty()) return;
  const MutexLock lock(mutex_);
  for (const LogMessage& message : std::exchange(waiting_, {})) {
    for (const auto& output : outputs_) {
      output->write(message);
    }
  }
}

}  // namespace jkiln
