#include "jit/ir/effects.h"

#include "jit/ir/ir.h"

namespace jkiln::jit {
namespace {

Effects effectsOfLoad(const Access& access) {
  return {.reads = memoryOf(access.alias),
          .writes = access.order >= Order::Acquire ? Memory::All : Memory::None,
          .isRequired = access.order != Order::Plain};
}

Effects effectsOfStore(const Access& access) {
  if (access.order == Order::Volatile) return kAnyEffects;
  return {.writes = memoryOf(access.alias),
          .writesOneAlias = !isUntyped(access.alias),
          .happensOnce = true,
          .isRequired = true};
}

}  // namespace

Memory memoryOf(Alias alias) {
  switch (alias) {
    case Alias::Any: return Memory::All;
    case Alias::Raw: return Memory::Elements;
    case Alias::Immutable: return Memory::None;
    case Alias::Runtime: return Memory::Runtime;
    default: return isElement(alias) ? Memory::Elements : Memory::Fields;
  }
}

Effects effectsOf(const Node& node) {
  switch (node.op) {
    case Op::Load: return effectsOfLoad(node.access);
    case Op::Store: return effectsOfStore(node.access);
    case Op::LoadLanes: return {.reads = Memory::Elements};
    case Op::StoreLanes: return {.writes = Memory::Elements, .happensOnce = true, .isRequired = true};
    case Op::CompareExchange:
    case Op::Exchange:
    case Op::FetchAdd:
    case Op::Fence:
    case Op::Call:
    case Op::CallForeign:
    case Op::MonitorEnter:
    case Op::MonitorExit: return kAnyEffects;
    case Op::Invoke: return node.isBoxing() ? Effects() : kAnyEffects;
    case Op::CallRuntime:
      return node.onThrow == OnThrow::Handler ? kAnyEffects : effectsOf(node.runtimeCall());
    case Op::CallLeaf: return infoOf(node.leaf()).effects;
    case Op::CaughtException: return {.happensOnce = true, .isRequired = true};
    // A loop that spins on a plain field expects to see it change.
    case Op::SpinWait: return {.writes = Memory::All, .isRequired = true};
    default: return {.isRequired = node.has(trait::kRequired)};
  }
}

Effects effectsOf(RuntimeCall call) {
  switch (call) {
    // These run no Java code, unless to throw. They may deoptimize, which must find every earlier store made.
    case RuntimeCall::Deoptimize:
    case RuntimeCall::Poll:
    case RuntimeCall::CheckStack:
    case RuntimeCall::NewInstance:
    case RuntimeCall::NewArray:
    case RuntimeCall::NewArrayToFill:
      return {.reads = Memory::All, .writes = Memory::Runtime, .happensOnce = true, .isRequired = true};
    // The constructors of these exceptions touch nothing else, so one that nobody looks at need not be made.
    case RuntimeCall::CatchThrow:
    case RuntimeCall::CatchCall: return {.reads = Memory::All, .writes = Memory::All};
    default: return kAnyEffects;
  }
}

}  // namespace jkiln::jit
