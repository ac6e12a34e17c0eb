#pragma once

#include <cstdint>
#include <string_view>

#include "jit/ir/ids.h"
#include "runtime/base/level.h"

namespace jkiln::jit {

// All that decides whether a call is inlined.
struct InlineSite {
  // Of the callee.
  bool hasCode = false;
  bool isForced = false;
  bool isForbidden = false;
  bool isHandlePlumbing = false;  // A LambdaForm, which many handles share, or a lambda's forwarding method.
  bool hasLoop = false;
  uint32_t warmBytes = 0;      // The bytecode that would be parsed.
  uint32_t compiledBytes = 0;  // Its own machine code, if it has any.
  // Of the call.
  Level level = Level::Llvm;
  bool hasProfile = false;
  bool passesNewObject = false;  // So inlining may remove an allocation.
  bool passesConstant = false;
  double frequency = 0;    // For each entry into the compiled method.
  uint32_t depth = 0;      // The frames that are already inlined around it, but for the plumbing.
  uint32_t recursion = 0;  // Those of all its frames that are the callee's.
  uint32_t graphSize = 0;  // Nodes.
};

enum class InlineVerdict : uint8_t {
  Forced,
  Trivial,
  Small,
  Hot,
  // The others are refusals.
  NoCode,
  Forbidden,
  TooDeep,
  Recursive,
  TooCold,
  TooLarge,
  CompiledLarge,
  OverBudget,
  HasLoop,
  NoProfile,
  LeftToLaterTier,
  // Of a virtual call that is bound to no method. Its record has the one that it names.
  ManyTargets,
  UnknownTarget,
};

// For the event log. The calls of an inlined method follow it, one deeper.
struct InlineRecord {
  static constexpr uint32_t kRoot = UINT32_MAX;

  uint32_t depth = 0;
  uint32_t bci = 0;
  MethodId callee = MethodId::None;
  InlineVerdict verdict = InlineVerdict::NoCode;
  float frequency = 0;
  uint32_t warmBytes = 0;
  uint32_t graphSize = 0;
};

// Decides on the Invokes of one graph, in turns with the passes.
class Inliner {
 public:
  virtual ~Inliner() = default;

  // True if it has left calls for which the passes may find a target, or room. Else no Invoke remains.
  virtual bool takeTurn() = 0;
};

InlineVerdict judgeInline(const InlineSite& site);
// What inlining is expected to save, for each byte that it adds. Only the order of two such figures matters.
double priorityOf(const InlineSite& site);
constexpr bool inlines(InlineVerdict verdict) { return verdict < InlineVerdict::NoCode; }
std::string_view nameOf(InlineVerdict verdict);

}  // namespace jkiln::jit
