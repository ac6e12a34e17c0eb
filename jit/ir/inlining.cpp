#include "jit/ir/inlining.h"

namespace jkiln::jit {
namespace {

// Bytes of bytecode. A trivial method is no more IR than a call of it.
constexpr uint32_t kTrivialBytes = 12;
constexpr uint32_t kSmallBytes = 35;
constexpr uint32_t kWarmBytes = 100;
constexpr uint32_t kHotBytes = 325;
// Machine code of this size gains little from losing one call.
constexpr uint32_t kLargeCompiledBytes = 5000;

constexpr double kColdFrequency = 0.01;
constexpr double kWarmFrequency = 0.05;
constexpr double kHotFrequency = 0.25;
constexpr double kLoopFrequency = 4;

constexpr uint32_t kMostDepth = 15;
constexpr uint32_t kMostRecursion = 1;
constexpr uint32_t kMostPlumbingRecursion = 24;

// Nodes. LLVM takes some 40 us for each. The larger a graph is, the more frequent a call must be to add to
// it.
constexpr uint32_t kUnprofiledBudget = 300;
constexpr uint32_t kWarmBudget = 1000;
constexpr uint32_t kHotBudget = 2000;
constexpr uint32_t kLoopBudget = 3500;
constexpr uint32_t kHardBudget = 8000;

// The quick tiers compile many times more methods, most of which never get hot.
constexpr uint32_t kQuickBudget = 600;

uint32_t budgetFor(const InlineSite& site) {
  if (site.level <= Level::Quick) return kQuickBudget;
  if (site.frequency >= kLoopFrequency) return kLoopBudget;
  return site.frequency >= kHotFrequency ? kHotBudget : kWarmBudget;
}

// A call that is left in a loop costs that loop its registers, however little the callee does.
uint32_t mostDepthFor(const InlineSite& site) {
  const uint32_t cheapBytes = site.frequency >= kLoopFrequency ? kSmallBytes : kTrivialBytes;
  return site.warmBytes <= cheapBytes ? 2 * kMostDepth : kMostDepth;
}

uint32_t mostBytesFor(const InlineSite& site, Level level) {
  if (level == Level::Profiling) return kTrivialBytes;
  if (level == Level::Quick) {
    if (site.frequency >= kLoopFrequency) return kWarmBytes;
    return site.frequency >= kWarmFrequency ? kSmallBytes : kTrivialBytes;
  }
  if (site.frequency >= kHotFrequency) return kHotBytes;
  if (site.frequency < kWarmFrequency) return kSmallBytes;
  return site.passesNewObject ? kHotBytes : kWarmBytes;
}

}  // namespace

InlineVerdict judgeInline(const InlineSite& site) {
  using enum InlineVerdict;
  if (!site.hasCode) return NoCode;
  if (site.isForbidden) return Forbidden;
  if (site.recursion > (site.isHandlePlumbing ? kMostPlumbingRecursion : kMostRecursion)) return Recursive;
  if (site.graphSize > (site.hasProfile ? kHardBudget : kUnprofiledBudget)) return OverBudget;
  // A loop would run in slower code than it has, or than it can earn by itself.
  if (site.hasLoop &&
      (site.level == Level::Profiling || (site.level == Level::Quick && site.compiledBytes != 0)))
    return HasLoop;
  if (site.isForced) return Forced;
  if (site.depth >= mostDepthFor(site)) return TooDeep;
  if (site.warmBytes <= kTrivialBytes) return Trivial;
  if (!site.hasProfile) return NoProfile;
  if (site.frequency < kColdFrequency) return TooCold;
  if (site.warmBytes > mostBytesFor(site, site.level))
    return site.warmBytes > mostBytesFor(site, Level::Llvm) ? TooLarge : LeftToLaterTier;
  if (site.graphSize > budgetFor(site)) return OverBudget;
  if (site.warmBytes <= kSmallBytes) return Small;
  return site.compiledBytes > kLargeCompiledBytes ? CompiledLarge : Hot;
}

double priorityOf(const InlineSite& site) {
  constexpr double kGainOfNewObject = 2;
  constexpr double kGainOfConstant = 0.5;
  const double gain =
      1 + (site.passesNewObject ? kGainOfNewObject : 0) + (site.passesConstant ? kGainOfConstant : 0);
  return site.frequency * gain / (kSmallBytes + site.warmBytes);
}

std::string_view nameOf(InlineVerdict verdict) {
  switch (verdict) {
    case InlineVerdict::Forced: return "forced";
    case InlineVerdict::Trivial: return "trivial";
    case InlineVerdict::Small: return "small";
    case InlineVerdict::Hot: return "hot";
    case InlineVerdict::NoCode: return "no-code";
    case InlineVerdict::Forbidden: return "forbidden";
    case InlineVerdict::TooDeep: return "too-deep";
    case InlineVerdict::Recursive: return "recursive";
    case InlineVerdict::TooCold: return "too-cold";
    case InlineVerdict::TooLarge: return "too-large";
    case InlineVerdict::CompiledLarge: return "compiled-large";
    case InlineVerdict::OverBudget: return "over-budget";
    case InlineVerdict::HasLoop: return "has-loop";
    case InlineVerdict::NoProfile: return "no-profile";
    case InlineVerdict::LeftToLaterTier: return "later-tier";
    case InlineVerdict::ManyTargets: return "many-targets";
    case InlineVerdict::UnknownTarget: return "unknown-target";
  }
  return {};
}

}  // namespace jkiln::jit
