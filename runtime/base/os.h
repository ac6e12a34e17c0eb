#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Small services of the operating system.

namespace jkiln::os {

inline constexpr int64_t kNanosPerMillisecond = 1'000'000;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;

constexpr double millisOf(int64_t nanos) { return static_cast<double>(nanos) / kNanosPerMillisecond; }
constexpr double secondsOf(int64_t nanos) { return static_cast<double>(nanos) / kNanosPerSecond; }

int64_t monotonicNanos();
int64_t wallClockNanos();
int64_t wallClockMillis();
// The processor time that the calling thread has used.
int64_t threadProcessorNanos();

struct ProcessorTime {
  int64_t userNanos = 0;
  int64_t systemNanos = 0;
};
// What the whole process has used.
ProcessorTime processTime();

// The present local time, in a format of strftime.
std::string formatLocalTime(const char* format);

// Returns false, with errno set, if not all of the text could be written. Safe in a signal handler.
bool writeAll(int file, std::string_view text);

std::optional<std::string> readFile(const std::string& path);
// The same, less the byte order mark with which some editors begin UTF-8.
std::optional<std::string> readText(const std::string& path);

// The absolute path with no symbolic link in it, if the file exists.
std::optional<std::string> realPath(const std::string& path);

// The path without its last `levels` components.
std::string parentPath(std::string_view path, int levels = 1);

// With its parents, for the user alone. The path is absolute.
void createFolders(const std::string& folder);

// jkiln's folder in the user's cache, if the environment names one. It need not exist.
std::optional<std::string> cacheFolder();

// The text with the process id in place of each `%p`.
std::string expandProcessId(std::string text);
// Runs a user's command in the shell, with `%p` expanded, and says so on the standard output.
void runUsersCommand(const std::string& pattern);

}  // namespace jkiln::os
