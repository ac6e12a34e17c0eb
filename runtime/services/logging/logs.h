#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/base/options.h"
#include "runtime/code/witness.h"
#include "runtime/services/logging/log_output.h"

namespace jkiln {

// HotSpot's unified logging, -Xlog. Any thread may write, in any state. While the world is stopped, lines
// only wait.
class Logs final : public Part<Logs>, Witness {
 public:
  explicit Logs(Witnesses& witnesses) {
    std::ranges::fill(levels_, LogLevel::Off);
    witnesses.all.push_back(this);
  }

  // Before any class is loaded. Returns the cause if an option is wrong, else "".
  [[nodiscard]] std::string start(const LogOptions& options);
  // The world is stopped for good.
  void stop();

  // The error is a message for the user.
  std::expected<void, std::string> configure(const LogRequest& request);
  void disable();
  void rotate();
  std::string describeOutputs();

  // The least that any output wants. Off for tags that are not among kTagSets.
  LogLevel levelOf(std::string_view tags) const;
  bool wants(std::string_view tags, LogLevel level = LogLevel::Info) const { return level >= levelOf(tags); }
  void write(std::string_view tags, std::string text, LogLevel level = LogLevel::Info);

 private:
  // log_messages.cpp
  void announce();
  void sumUp();
  void classLoaded(const Class& klass, std::string_view source, int64_t startNanos) override;
  void classUnloaded(const Class& klass) override;
  void collected(const CollectionRecord& record) override;
  void safepointEnded(const StoppedWorld& world) override;

  void writeAt(int64_t monotonicNanos, std::string_view tags, std::string text,
               LogLevel level = LogLevel::Info);
  void flush();
  void noteLevels() REQUIRES(mutex_);

  std::array<std::atomic<LogLevel>, kTagSets.size()> levels_;
  int64_t lastSafepointEndNanos_ = 0;

  Mutex mutex_{LockRank::Logs};
  std::vector<std::unique_ptr<LogOutput>> outputs_ GUARDED_BY(mutex_);
  std::vector<LogMessage> waiting_;  // Of the thread that has stopped the world.
};

}  // namespace jkiln
