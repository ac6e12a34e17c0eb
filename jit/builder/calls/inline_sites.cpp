#include "jit/builder/calls/inline_sites.h"

#include <algorithm>

namespace jkiln::jit {

namespace {

using classfile::VmAnnotation;

// Larger methods are not even analyzed for inlining, however little of them has run.
constexpr uint32_t kLargestCandidateBytes = 2000;

bool isHandlePlumbing(const MethodFacts& method) {
  return method.annotations.has(VmAnnotation::LambdaFormCompiled) ||
         method.annotations.has(VmAnnotation::Hidden);
}

// An intrinsic of the Vector API needs its species as a constant when the call is parsed.
bool findsSpecies(const MethodFacts& method) {
  return method.name == "species" && method.holderName.starts_with("jdk/incubator/vector/");
}

bool changesCurrentThread(const MethodFacts& method) {
  return method.annotations.has(VmAnnotation::ChangesCurrentThread);
}

// JDK 25 forces it too. A cold call of it would put its vector in the heap.
bool extractsLane(const MethodFacts& method) {
  return method.name == "laneHelper" && method.holderName.starts_with("jdk/incubator/vector/");
}

// Parsing a loop with many entries may multiply it.
uint32_t warmBytesOf(Build& build, MethodId method) {
  const uint32_t bytes = build.facts.about(method).code->size();
  if (!build.usesProfile || bytes > kLargestCandidateBytes) return bytes;
  const MethodPlan& plan = build.planOf(method);
  return plan.isReducible() ? plan.warmBytes() : kLargestCandidateBytes;
}

}  // namespace

InlineSite describe(Build& build, const DirectCall& call, uint32_t openSize) {
  Facts& facts = build.facts;
  const MethodFacts& callee = facts.about(call.target);
  const auto isNew = [](Node* value) { return value->unrefined()->is(Op::NewInstance); };
  const auto isConstant = [](const Node* value) { return value->has(trait::kConstant); };
  InlineSite site{
      .hasCode = callee.code != nullptr,
      .isForced =
          callee.annotations.has(VmAnnotation::ForceInline) || findsSpecies(callee) || extractsLane(callee),
      .isForbidden = callee.annotations.has(VmAnnotation::DontInline) ||
                     (changesCurrentThread(callee) && !changesCurrentThread(facts.about(build.graph.method))),
      .isHandlePlumbing = isHandlePlumbing(callee),
      .level = build.level,
      .hasProfile = build.usesProfile,
      .passesNewObject = std::ranges::any_of(call.arguments, isNew),
      .passesConstant = std::ranges::any_of(call.arguments, isConstant),
      .frequency = call.frequency,
      .graphSize = static_cast<uint32_t>(std::max<int64_t>(build.spentBudget + openSize, 0))};
  if (site.hasCode) {
    site.warmBytes = warmBytesOf(build, call.target);
    site.hasLoop = site.hasProfile && callee.code->size() <= kLargestCandidateBytes &&
                   !build.planOf(call.target).loops().empty();
    site.compiledBytes = site.hasProfile ? facts.historyOf(call.target).compiledBytes : 0;
  }
  const auto countFrame = [&](MethodId method, bool isRoot) {
    const MethodFacts& about = facts.about(method);
    if (!isRoot && !isHandlePlumbing(about) && !about.annotations.has(VmAnnotation::ForceInline))
      ++site.depth;
    if (method == call.target) ++site.recursion;
  };
  countFrame(call.caller, call.outerFrames == nullptr);
  for (const FrameState* frame = call.outerFrames; frame != nullptr; frame = frame->caller) {
    countFrame(frame->method, frame->caller == nullptr);
  }
  return site;
}

}  // namespace jkiln::jit
