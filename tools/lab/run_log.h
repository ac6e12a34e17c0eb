#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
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

struct Compilation;

struct InlinedCall {
  const MethodLog* caller;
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
  std::string foundClass;   // That of the object that broke a guess.
  std::string seenClasses;  // Those that the profile had, with spaces between.

  // Else it only left code that was no longer wanted.
  bool isFailure() const { return reason != "invalidated"; }
};

// What an optimization did at one place, or why it did not.
struct Remark {
  const MethodLog* site;
  uint32_t bci;
  std::string kind;
  std::string subject;
  std::string detail;
};

// As -XX:+EventLogCode gave it.
struct MachineCode {
  struct Place {
    uint32_t offset;  // It holds up to the next.
    const MethodLog* method;
    uint32_t bci;
  };

  std::string cpu;
  std::vector<uint8_t> bytes;
  std::vector<Place> places;
};

// The time that samples found somewhere. It is only as sure as they are many.
struct SampledTime {
  double millis = 0;
  uint32_t samples = 0;

  SampledTime& operator+=(const SampledTime& more) {
    millis += more.millis;
    samples += more.samples;
    return *this;
  }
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
  std::vector<Remark> remarks;
  MachineCode code;

  SampledTime ran;
  std::map<uint32_t, double> millisByOffset;
  std::vector<Deoptimization> deoptimizations;
  std::optional<double> retiredMs;
  std::string retirement;  // The reason.
  bool isEvicted = false;

  // The time that it took a compiler. To restore code is not to compile it.
  double compileMillis() const { return isRestored ? 0 : cpuMillis; }
  // One of its guesses failed too often, or an assumption broke.
  bool hasFailed() const {
    return retiredMs && !isEvicted && retirement != "replaced" && retirement != "unloaded";
  }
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

struct MethodLog {
  size_t index = 0;
  std::string name;
  std::string loader;  // Empty for a built-in one.
  bool sharesName = false;
  std::string sourceFile;
  uint32_t bytecodeBytes = 0;
  std::string excludingOption;
  std::vector<CountsAt> counts;
  std::vector<LoggedDecision> decisions;
  std::vector<const Compilation*> compilations;
  std::vector<Declined> declined;
  std::vector<const Compilation*> hosts;  // Those of other methods into which it was inlined.

  // In its own code, with all that is inlined there.
  MillisByPlace sampledMillis{};
  // In its own instructions, wherever they ran.
  SampledTime self;
  std::map<const MethodLog*, SampledTime> selfByHost;
  std::map<uint32_t, SampledTime> selfByBci;
  std::map<int, SampledTime> selfByLine;

  jit::Counters finalCounts() const { return counts.empty() ? jit::Counters{} : counts.back().counts; }
  double totalMillis() const;
  double compileMillis() const;
  Level bestLevel() const;
  // Of the code that it had when the run ended: its own, or else that of a loop.
  size_t finalPlace() const;
  // The name, with the loader if another method has it too.
  std::string title() const;
  std::string_view className() const { return std::string_view(name).substr(0, name.find("::")); }
};

// A node in the tree of the samples' stacks.
struct LoggedFrame {
  static constexpr int kNoLine = -1;

  const LoggedFrame* caller;
  MethodLog* method;
  std::optional<uint32_t> bci;
  int line;
  size_t place;
  bool isInlined;

  // The frame in whose code it runs.
  const LoggedFrame& host() const { return isInlined && caller != nullptr ? caller->host() : *this; }
};

struct LoggedSample {
  double ms;
  const MethodLog* method;  // Null in the runtime.
  size_t place;
  double millis;
  const LoggedFrame* frame;  // The newest. Null where no Java code is on the stack.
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
  double totalMillis() const;

  std::string path;
  std::string policy;  // Empty under -Xint.
  std::string javaHome;
  std::string store;  // Its path, or why there is none. Empty if it is off.
  jit::Resources resources;
  double cacheBytes = 0;
  double endMs = 0;
  bool hasEnded = false;  // Otherwise the final counts are missing.
  double pauseMillis = 0;
  MillisByPlace sampledMillis{};

  std::deque<MethodLog> methods;
  std::deque<Compilation> compilations;
  std::deque<LoggedFrame> frames;
  std::vector<LoggedSample> samples;
  std::vector<QueueLengths> queues;
  std::vector<Listing> listings;
  // By the class's name and its loader.
  struct LoadedClass {
    double ms;
    std::string source;
  };
  std::map<std::pair<std::string, std::string>, LoadedClass> classes;

  const LoadedClass* classOf(const MethodLog& method) const;
};

}  // namespace jkiln::lab
