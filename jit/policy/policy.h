#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <string>
#include <string_view>

// Who is compiled, and when. A policy sees only what it is handed, so it can be swapped, tested and replayed.
namespace jkiln::jit {

// What the interpreter has counted for a method. The counts only grow, until they wrap.
struct Counters {
  uint32_t calls = 0;
  uint32_t loops = 0;
};

struct MethodStatus {
  Counters counters;
  Counters atLastSetback;
  uint32_t setbacks = 0;  // How often its code was retired, or a compilation came to nothing.
  bool hasCode = false;   // Installed, or on its way.
};

// The loop whose backward branch reports.
struct LoopStatus {
  uint32_t activationLoops = 0;  // Backward branches in the method that one activation seems to have taken.
  uint32_t setbacks = 0;
  bool hasCode = false;  // Installed for this loop, or on its way for any loop of the method.
};

enum class Reason : uint8_t {
  // To wait.
  Warming,
  Reprofiling,
  AlreadyHandled,
  // To compile.
  FirstCall,
  HotCalls,
  HotLoops,
  LongLoop,
  // To drop a request.
  WentCold,
};
std::string_view nameOf(Reason reason);

struct Decision {
  enum class Action : uint8_t { Wait, Compile, CompileLoop };

  Action action = Action::Wait;
  Reason reason = Reason::Warming;
  Counters askAgainAfter;  // So many more calls, or backward branches.
};

// How much of the interpreter's time a method that waits for the compiler has taken of late.
struct Heat {
  Counters counters;
  int64_t sampledNanos = 0;
  int64_t activeNanos = 0;  // When the counters were last seen to move.
  double rate = 0;
};

class Policy {
 public:
  virtual ~Policy() = default;

  virtual Decision onCall(const MethodStatus& method) const = 0;
  virtual Decision onLoop(const MethodStatus& method, const LoopStatus& loop) const = 0;

  // Brings `heat` up to date. The request with the highest rate is compiled first.
  virtual void sample(Heat& heat, Counters counters, uint32_t bytecodeBytes, int64_t nowNanos) const = 0;
  virtual bool wentCold(const Heat& heat, int64_t nowNanos) const = 0;
};

// `text` is NAME[,key=value...], or empty for the default. Fails with a message for the user.
std::expected<std::unique_ptr<Policy>, std::string> createPolicy(std::string_view text);

}  // namespace jkiln::jit
