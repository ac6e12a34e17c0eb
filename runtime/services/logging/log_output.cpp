#include "runtime/services/logging/log_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>
#include <ctime>

#include <fmt/core.h>

#include "runtime/base/settings.h"
#include "runtime/base/warning.h"

namespace jkiln {

namespace {

std::string hostName() {
  char name[HOST_NAME_MAX + 1] = {};
  gethostname(name, HOST_NAME_MAX);
  return name;
}

std::string expand(std::string path) {
  const auto replace = [&](std::string_view mark, const std::string& text) {
    if (const size_t at = path.find(mark); at != std::string::npos) path.replace(at, mark.size(), text);
  };
  replace("%t", os::formatLocalTime("%F_%H-%M-%S"));
  replace("%hn", hostName());
  return os::expandProcessId(path);
}

// ISO 8601, to the millisecond.
std::string formatTime(int64_t nanos, tm* (*split)(const time_t*, tm*)) {
  const time_t seconds = nanos / os::kNanosPerSecond;
  tm parts{};
  split(&seconds, &parts);
  char date[32];
  char zone[8];
  strftime(date, sizeof date, "%FT%T", &parts);
  strftime(zone, sizeof zone, "%z", &parts);
  return fmt::format("{}.{:03}{}", date, nanos % os::kNanosPerSecond / os::kNanosPerMillisecond, zone);
}

std::string decorate(Decorator decorator, const LogMessage& message) {
  const int64_t uptimeNanos = message.monotonicNanos - vmStartTime().monotonicNanos;
  switch (decorator) {
    case Decorator::Time: return formatTime(message.wallClockNanos, localtime_r);
    case Decorator::UtcTime: return formatTime(message.wallClockNanos, gmtime_r);
    case Decorator::Uptime: return fmt::format("{:.3f}s", os::secondsOf(uptimeNanos));
    case Decorator::TimeMillis: return fmt::format("{}ms", message.wallClockNanos / os::kNanosPerMillisecond);
    case Decorator::UptimeMillis: return fmt::format("{}ms", uptimeNanos / os::kNanosPerMillisecond);
    case Decorator::TimeNanos: return fmt::format("{}ns", message.monotonicNanos);
    case Decorator::UptimeNanos: return fmt::format("{}ns", uptimeNanos);
    case Decorator::Hostname: return hostName();
    case Decorator::Pid: return std::to_string(getpid());
    case Decorator::Tid: return std::to_string(message.threadId);
    case Decorator::Level: return std::string(nameOf(message.level));
    case Decorator::Tags: return std::string(kTagSets[message.tagSet]);
  }
  std::unreachable();
}

int create(const std::string& path, bool keepsContent = false) {
  return ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (keepsContent ? 0 : O_TRUNC), 0666);
}

}  // namespace

std::expected<std::unique_ptr<LogOutput>, std::string> LogOutput::open(const LogRequest& request) {
  constexpr std::string_view kFilePrefix = "file=";
  if (!request.output.starts_with(kFilePrefix)) {
    const int stream = request.output == "stdout" ? STDOUT_FILENO : STDERR_FILENO;
    return std::make_unique<LogOutput>(request.output, "", stream, LogRotation{.fileCount = 0});
  }
  std::string path = expand(request.output.substr(kFilePrefix.size()));
  struct stat status{};
  const bool exists = lstat(path.c_str(), &status) == 0;
  // A pipe, a device or a link such as /dev/stdout is neither renamed nor emptied.
  const bool isSpecial = exists && !S_ISREG(status.st_mode);
  const LogRotation rotation = isSpecial ? LogRotation{.fileCount = 0} : request.rotation;
  auto output = std::make_unique<LogOutput>(request.output, path, -1, rotation);
  if (rotation.fileCount != 0) output->nextArchive_ = output->firstArchiveToReplace();
  if (exists && rotation.fileCount != 0) {
    output->rotate();
  } else {
    output->file_ = create(path, /*keepsContent=*/isSpecial);
  }
  if (output->file_ >= 0) return output;
  return std::unexpected(fmt::format("Error opening log file '{}': {}", path, std::strerror(errno)));
}

LogOutput::LogOutput(std::string name, std::string path, int file, LogRotation rotation)
    : name_(std::move(name)), path_(std::move(path)), file_(file), rotation_(rotation) {
  levels_.fill(LogLevel::Off);
}

LogOutput::~LogOutput() {
  if (!path_.empty() && file_ >= 0) close(file_);
}

std::string LogOutput::describe() const {
  std::string selectors = "all=off";
  for (size_t index = 0; index < kTagSets.size(); ++index) {
    if (levels_[index] == LogLevel::Off) continue;
    std::string tags(kTagSets[index]);
    std::ranges::replace(tags, ',', '+');
    selectors += fmt::format(",{}={}", tags, nameOf(levels_[index]));
  }
  const std::string options =
      path_.empty() ? "" : fmt::format(" filecount={},filesize={}", rotation_.fileCount, rotation_.fileBytes);
  return fmt::format("{} {} {}{}", name_, selectors, jkiln::describe(decorators_), options);
}

void LogOutput::configure(const LogRequest& request) {
  for (size_t index = 0; index < kTagSets.size(); ++index) {
    levels_[index] = request.levels[index].value_or(levels_[index]);
  }
  decorators_ = request.decorators;
}

void LogOutput::write(const LogMessage& message) {
  if (message.level < levels_[message.tagSet]) return;
  std::string line;
  for (size_t index = 0; index < kDecoratorCount; ++index) {
    if (!decorators_[index]) continue;
    const std::string text = decorate(static_cast<Decorator>(index), message);
    widths_[index] = std::max(widths_[index], text.size());
    line += fmt::format("[{:<{}}]", text, widths_[index]);
  }
  line += fmt::format("{}{}\n", line.empty() ? "" : " ", message.text);
  if (!os::writeAll(file_, line)) return reportFailure();
  writtenBytes_ += line.size();
  if (rotation_.fileBytes != 0 && writtenBytes_ >= rotation_.fileBytes) rotate();
}

// If the file cannot be renamed or made anew, the log goes on where it is, so that nothing is lost.
void LogOutput::rotate() {
  if (rotation_.fileCount == 0) return;
  writtenBytes_ = 0;
  const bool isMoved = std::rename(path_.c_str(), archivePath(nextArchive_).c_str()) == 0;
  const int fresh = isMoved || errno == ENOENT ? create(path_) : -1;
  if (isMoved) nextArchive_ = (nextArchive_ + 1) % rotation_.fileCount;
  if (fresh < 0) {
    if (file_ >= 0) reportFailure();
    return;
  }
  if (file_ >= 0) close(file_);
  file_ = fresh;
}

std::string LogOutput::archivePath(size_t number) const {
  return fmt::format("{}.{:0{}}", path_, number, std::to_string(rotation_.fileCount - 1).size());
}

// The first that an earlier run has not made, or else the oldest.
size_t LogOutput::firstArchiveToReplace() const {
  size_t oldest = 0;
  std::pair<time_t, long> oldestTime{};
  for (size_t number = 0; number < rotation_.fileCount; ++number) {
    struct stat status{};
    if (stat(archivePath(number).c_str(), &status) != 0) return number;
    const std::pair time(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    if (number != 0 && time >= oldestTime) continue;
    oldest = number;
    oldestTime = time;
  }
  return oldest;
}

void LogOutput::reportFailure() {
  if (!std::exchange(hasFailed_, true)) warn("cannot write the log {}: {}", name_, std::strerror(errno));
}

}  // namespace jkiln
