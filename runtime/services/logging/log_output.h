#pragma once

#include <sys/types.h>

#include <expected>
#include <memory>
#include <string>

#include "runtime/services/logging/log_syntax.h"

namespace jkiln {

struct LogMessage {
  size_t tagSet;
  LogLevel level;
  std::string text;
  int64_t monotonicNanos;
  int64_t wallClockNanos;
  pid_t threadId;
};

// One stream or file of -Xlog: what it wants, how its lines look, and its rotation. Not thread-safe.
class LogOutput {
 public:
  // It wants nothing yet. The error is a message for the user.
  static std::expected<std::unique_ptr<LogOutput>, std::string> open(const LogRequest& request);

  LogOutput(std::string name, std::string path, int file, LogRotation rotation);
  LogOutput(const LogOutput&) = delete;
  LogOutput& operator=(const LogOutput&) = delete;
  ~LogOutput();

  const std::string& name() const { return name_; }
  LogLevel levelOf(size_t tagSet) const { return levels_[tagSet]; }
  std::string describe() const;

  void configure(const LogRequest& request);
  // If it wants the message.
  void write(const LogMessage& message);
  void rotate();

 private:
  std::string archivePath(size_t number) const;
  size_t firstArchiveToReplace() const;
  void reportFailure();

  const std::string name_;
  const std::string path_;  // Empty for a standard stream.
  int file_;
  const LogRotation rotation_;
  size_t writtenBytes_ = 0;
  size_t nextArchive_ = 0;
  bool hasFailed_ = false;

  std::array<LogLevel, kTagSets.size()> levels_;
  Decorators decorators_;
  std::array<size_t, kDecoratorCount> widths_{};  // The widest so far, so that columns line up.
};

}  // namespace jkiln
