#include "runtime/base/os.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <ctime>

namespace jkiln::os {
namespace {

int64_t nanosOf(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

}  // namespace

int64_t monotonicNanos() { return nanosOf(CLOCK_MONOTONIC); }

int64_t threadProcessorNanos() { return nanosOf(CLOCK_THREAD_CPUTIME_ID); }

int64_t wallClockNanos() { return nanosOf(CLOCK_REALTIME); }

int64_t wallClockMillis() { return wallClockNanos() / kNanosPerMillisecond; }

ProcessorTime processTime() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto toNanos = [](timeval time) { return time.tv_sec * kNanosPerSecond + time.tv_usec * 1000; };
  return {toNanos(usage.ru_utime), toNanos(usage.ru_stime)};
}

std::string formatLocalTime(const char* format) {
  const time_t now = time(nullptr);
  tm parts{};
  char text[64];
  return {text, strftime(text, sizeof text, format, localtime_r(&now, &parts))};
}

bool writeAll(int file, std::string_view text) {
  while (!text.empty()) {
    ssize_t written = write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(written);
  }
  return true;
}

std::optional<std::string> readFile(const std::string& path) {
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::string text;
  char buffer[4096];
  ssize_t count = 0;
  while ((count = TEMP_FAILURE_RETRY(read(file, buffer, sizeof buffer))) > 0) {
    text.append(buffer, count);
  }
  close(file);
  if (count < 0) return std::nullopt;
  return text;
}

std::optional<std::string> readText(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::optional<std::string> text = readFile(path);
  if (text && text->starts_with(kByteOrderMark)) text->erase(0, kByteOrderMark.size());
  return text;
}

std::optional<std::string> realPath(const std::string& path) {
  char resolved[PATH_MAX];
  if (realpath(path.c_str(), resolved) == nullptr) return std::nullopt;
  return resolved;
}

std::string parentPath(std::string_view path, int levels) {
  for (; levels > 0; --levels) {
    size_t slash = path.rfind('/');
    path = path.substr(0, slash == std::string_view::npos ? 0 : slash);
  }
  return std::string(path);
}

void createFolders(const std::string& folder) {
  if (folder.empty() || mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT) return;
  createFolders(parentPath(folder));
  mkdir(folder.c_str(), S_IRWXU);
}

std::optional<std::string> cacheFolder() {
  if (const char* cache = secure_getenv("XDG_CACHE_HOME"); cache != nullptr && *cache == '/') {
    return std::string(cache) + "/jkiln";
  }
  if (const char* home = secure_getenv("HOME"); home != nullptr && *home == '/') {
    return std::string(home) + "/.cache/jkiln";
  }
  return std::nullopt;
}

std::string expandProcessId(std::string text) {
  for (size_t at = text.find("%p"); at != std::string::npos; at = text.find("%p", at)) {
    text.replace(at, 2, std::to_string(getpid()));
  }
  return text;
}

void runUsersCommand(const std::string& pattern) {
  const std::string command = expandProcessId(pattern);
  writeAll(STDOUT_FILENO, "# Executing " + command + "\n");
  // NOLINTNEXTLINE(bugprone-command-processor): the user wrote it for the shell.
  if (std::system(command.c_str()) < 0) writeAll(STDOUT_FILENO, "# The shell could not be started\n");
}

}  // namespace jkiln::os
