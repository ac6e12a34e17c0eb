#include "runtime/jvmti/watching.h"

#include <unordered_set>

#include "classfile/instruction.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/tiers.h"
#include "runtime/core/concurrency/continuations.h"
#include "runtime/core/loading/redefining.h"
#include "runtime/jvmti/thread_frames.h"
#include "runtime/jvmti/thread_record.h"
#include "runtime/library/virtual_thread_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/jni/environment.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

using classfile::Op;

// What agents want of one java.lang.Thread.
struct Needs {
  Watch watch = Watch::None;
  std::set<int32_t> framePopHeights;

  bool isEmpty() const { return watch == Watch::None && framePopHeights.empty(); }
};

Needs needsOf(Ref threadObject) {
  Needs needs;
  if (!threadObject || hooksFor(Hook::Watching) == nullptr || agents().phase != Phase::Live) return needs;
  agents().forEachEnvironment([&](Environment& environment) {
    const auto isWanted = [&](int event) { return wants(environment, event, threadObject); };
    if (isWanted(JVMTI_EVENT_METHOD_ENTRY) || isWanted(JVMTI_EVENT_METHOD_EXIT))
      needs.watch = std::max(needs.watch, Watch::Returns);
    if (isWanted(JVMTI_EVENT_SINGLE_STEP)) needs.watch = Watch::All;
  });
  if (!hasRecord(threadObject)) return needs;
  withRecord(threadObject, [&](const ThreadRecord& record) {
    if (record.action) needs.watch = Watch::All;
    for (const auto& [environment, own] : record.byEnvironment) {
      if (!environment->isDisposed)
        needs.framePopHeights.insert(own.framePopHeights.begin(), own.framePopHeights.end());
    }
  });
  return needs;
}

// A carrier follows the virtual thread that it has mounted. During a transition it follows neither.
Needs applyToThread(Thread& thread) {
  ThreadControl& control = *thread.control;
  const Ref current = control.isInTransition ? nullptr : thread.currentObject;
  current&& isSuspendedByAgent(current) ? control.suspend(ThreadControl::kByAgent)
                                        : control.resume(ThreadControl::kByAgent);
  Needs needs = needsOf(current);
  thread.watch = needs.watch;
  if (needs.watch != Watch::None) control.requestAttention();
  return needs;
}

void watchFrames(const StoppedWorld& world, FrameCursor frames, const Needs& needs) {
  if (needs.isEmpty()) return;
  std::vector<FrameRecord*> callees;
  for (int32_t height = frames.height(); !frames.done(); frames.next(), --height) {
    const Watch watch =
        std::max(needs.watch, needs.framePopHeights.contains(height) ? Watch::Returns : Watch::None);
    if (watch == Watch::None) continue;
    watchBody(world, frames.body(), watch);
    if (frames.thread() != nullptr && frames.walk().isCompiled())
      callees.push_back(frames.walk().physical().compiled().callee);
  }
  for (FrameRecord* callee : callees) {
    divert(*frames.thread(), CompiledFrame::above(*frames.thread(), callee));
  }
}

bool namesWatchedField(const classfile::Code& code, const classfile::ConstantPool& pool, uint32_t bci) {
  const auto op = static_cast<Op>(code.bytes[bci]);
  if (!isFieldAccess(op)) return false;
  const classfile::MemberRef named = pool.memberRef(classfile::decode(code.bytes, bci).index);
  return std::ranges::any_of(agents().fieldWatches, [&](const FieldWatch& watch) {
    return watch.isOfWrites == (op == Op::PutField || op == Op::PutStatic) && watch.name == named.name &&
           watch.descriptor == named.descriptor;
  });
}

bool mustBeWatched(const Method& method) {
  if (method.kind != MethodKind::Bytecode) return false;
  const auto breakpoint = agents().breakpoints.lower_bound({idOf(&method), 0, nullptr});
  if (breakpoint != agents().breakpoints.end() && breakpoint->method == idOf(&method)) return true;
  if (agents().fieldWatches.empty()) return false;
  const RuntimePool& version = *method.holder->currentPool;
  const classfile::Code& code = version.infoOf(method).code;
  for (uint32_t bci = 0; bci < code.size(); bci = classfile::decode(code.bytes, bci).nextBci()) {
    if (namesWatchedField(code, version.symbols(), bci)) return true;
  }
  return false;
}

}  // namespace

void watchBody(const StoppedWorld& /*world*/, const MethodBody& body, Watch watch) {
  if (watchOf(body) >= watch) return;
  body.watchStamp = watchStampFor(watch);
  tiers().interpreter->reviewWatches(body);
}

void reviewAllThreads(const StoppedWorld& world) {
  ++the<HookSwitch>().epoch;
  for (Thread* thread : world.threads()) {
    const Needs needs = applyToThread(*thread);
    watchFrames(world, FrameCursor::ofCurrent(*thread), needs);
  }
}

void reviewOwnThread(Thread& thread) {
  if (applyToThread(thread).isEmpty() || !thread.hasJavaFrames()) return;
  const StoppedWorld world(thread);
  watchFrames(world, FrameCursor::ofCurrent(thread), applyToThread(thread));
}

void watchFrozenFrames(Thread& thread, Handle virtualThread) {
  if (needsOf(virtualThread.get()).isEmpty()) return;
  const StoppedWorld world(thread);
  watchFrames(world, FrameCursor::of(world, virtualThread.get()), needsOf(virtualThread.get()));
}

void reviewMethods(const StoppedWorld& world, std::span<Method* const> methods) {
  std::unordered_set<const Method*> watched;
  for (Method* method : methods) {
    const bool wasWatched = method->isWatched.exchange(mustBeWatched(*method));
    if (wasWatched && !method->isWatched) alertInterpreter(*method);
    if (!method->isWatched) continue;
    watched.insert(method);
    tiers().interpreter->reviewWatches(bodyOf(*method));
  }
  if (watched.empty()) return;
  the<CodeRegistry>().withdraw(
      world, [&](const Method* method) { return watched.contains(method); }, "watched");
  // A frame may be running the same code in an earlier version of its class.
  for (const Thread* thread : world.threads()) {
    for (StackWalk walk(*thread); !walk.done(); walk.next()) {
      if (!walk.body().isCurrent() && watched.contains(walk.method()))
        tiers().interpreter->reviewWatches(walk.body());
    }
  }
}

void reviewAllMethods(const StoppedWorld& world) {
  std::vector<Method*> methods;
  the<LoadedClasses>().forEachClass([&](const Class& klass) {
    if (klass.state == ClassState::Loaded) return;
    for (Method& method : klass.methods) {
      methods.push_back(&method);
    }
  });
  reviewMethods(world, methods);
}

void markUsersOfWatchedFields(Class& klass) {
  if (agents().fieldWatches.empty()) return;
  for (Method& method : klass.methods) {
    method.isWatched = mustBeWatched(method);
  }
}

void clearWatchpointsOf(const StoppedWorld& world, const Environment& environment) {
  const auto isOwn = [&](const auto& watchpoint) { return watchpoint.environment == &environment; };
  if (std::erase_if(agents().breakpoints, isOwn) + std::erase_if(agents().fieldWatches, isOwn) != 0)
    reviewAllMethods(world);
}

bool hasBreakpoint(const MethodBody& body, uint32_t bci, const Environment* environment) {
  const Breakpoint wanted{idOf(body.method.get()), body.code.originalBci(bci), environment};
  const auto found = agents().breakpoints.lower_bound(wanted);
  return found != agents().breakpoints.end() && found->method == wanted.method && found->bci == wanted.bci &&
         (environment == nullptr || found->environment == environment) && !isObsolete(body);
}

bool mayUseWatchedField(const MethodBody& body, uint32_t bci) {
  return namesWatchedField(body.code, body.pool.symbols(), bci);
}

}  // namespace jkiln::jvmti
