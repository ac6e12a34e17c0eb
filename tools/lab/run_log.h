#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "jit/policy/policy.h"
#include "tools/lab/result.h"

// An event log, sorted by what it is about. Times are in milliseconds since the VM started.
namespace jkiln::lab {

// Where a sample fell: a Level, or one of these.
inline constexpr size_t kNative = kLevelCount;
inline constexpr size_t kRuntime = kLevelCount + 1;
inline constexpr std::array<std::string_view, kLevelCount + 2> kPlaceNames = {
    "interpreter", "profiling", "quick", "surveying", "llvm", "native", "runtime"};
using MillisByPlace = std::array<double, kPlaceNames.size()>;
constexpr size_t placeOf(Level level) { return static_cast<size_t>(level); }

struct MethodLog;

struct InlinedCall {
  const MethodLog* callee;
  uint32_t depth;
  uint32_t bci;
  bool isInlined;
  std::string reason;
  double frequency;
  uint32_t bytes;
};

struct Deoptimization {
  double ms;
  std::string reason;
  const MethodLog* site;
  uint32_t bci;
};

struct Compilation {
  MethodLog* method = nullptr;
  Level level = Level::Llvm;
  Level levelBefore = Level::Interpreter;
  std::optional<uint32_t> osrBci;
  bool isRefused = false;
  bool isRestored = false;  // From the code store.
  std::string reason;       // For asking, or for refusing.
  double ms = 0;            // When it ended.
  double wallMillis = 0;
  double cpuMillis = 0;
  double waitedMillis = 0;
  uint32_t codeBytes = 0;
  double cacheUsedBytes = 0;
  std::vector<InlinedCall> calls;

  double sampledMillis = 0;
  std::vector<Deoptimization> deoptimizations;
  std::optional<double> retiredMs;
  std::string retirement;  // The reason.
  bool isEvicted = false;
};

// Stored code that was not installed.
struct Declined {
  double ms;
  Level level;
  std::optional<uint32_t> osrBci;
  std::string reason;
  std::string subject;
};

struct LoggedDecision {
  double ms;
  std::string action;
  Level level;
  std::optional<uint32_t> osrBci;
  std::string reason;
  double value;
  double limit;
  jit::Counters counts;
};

struct CountsAt {
  double ms;
  jit::Counters counts;
};

// Methods of one name in several loaders are taken for one.
struct MethodLog {
  size_t index = 0;
  std::string name;
  uint32_t bytecodeBytes = 0;
  std::vector<CountsAt> counts;
  MillisByPlace sampledMillis{};
  std::vector<LoggedDecision> decisions;
  std::vector<const Compilation*> compilations;
  std::vector<Declined> declined;

  jit::Counters finalCounts() const { return counts.empty() ? jit::Counters{} : counts.back().counts; }
  double totalMillis() const;
  Level bestLevel() const;
};

struct LoggedSample {
  double ms;
  const MethodLog* method;  // Null in the runtime.
  size_t place;
  double millis;
};

struct QueueLengths {
  double ms;
  uint32_t quick;
  uint32_t llvm;
};

// What -XX:PrintIR gave.
struct Listing {
  const MethodLog* method;
  Level level;
  std::optional<uint32_t> osrBci;
  std::string stage;
  std::string text;
};

struct RunLog {
  RunLog() = default;
  RunLog(RunLog&&) = default;  // Its parts point at each other, so it cannot be copied.

  // Warns on the standard error of a log that is cut off or damaged.
  static Result<RunLog> read(const std::string& path);

  // Those that `pattern` names: [package.]Class.method or Class::method, with or without a descriptor.
  std::vector<const MethodLog*> find(std::string_view pattern) const;
  double compileCpuMillis() const;

  std::string path;
  std::string policy;  // Empty under -Xint.
  std::string store;   // Its path, or why there is none. Empty if it is off.
  jit::Resources resources;
  double cacheBytes = 0;
  double endMs = 0;
  bool hasEnded = false;  // Otherwise the final counts are missing.
  double pauseMillis = 0;
  MillisByPlace sampledMillis{};

  std::deque<MethodLog> methods;
  std::deque<Compilation> compilations;
  std::vector<LoggedSample> samples;
  std::vector<QueueLengths> queues;
  std::vector<Listing> listings;
  std::unordered_map<std::string, double> loadedMs;  // By class.
};

}  // namespace jkiln::lab
