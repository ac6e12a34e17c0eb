#include "runtime/code/profiled_stack.h"

#include "runtime/code/compiled_method.h"

namespace jkiln {

namespace {

using Kind = ProfiledFrame::Kind;

void addScope(std::vector<ProfiledFrame>& frames, const CompiledMethod& code, const Scope& scope) {
  const MethodBody* body = code.bodies[scope.methodIndex];
  frames.push_back({body != nullptr ? body : &bodyOf(*code.methods[scope.methodIndex]), scope.bci,
                    scope.caller == Scope::kNone ? Kind::Compiled : Kind::Inlined, code.level});
}

Kind kindOf(const StackWalk& walk) {
  if (walk.method()->kind != MethodKind::Bytecode) return Kind::Native;
  if (!walk.isOfCompiledCode()) return Kind::Interpreted;
  return walk.inlineDepth() == 0 ? Kind::Compiled : Kind::Inlined;
}

void addRest(std::vector<ProfiledFrame>& frames, StackWalk& walk, size_t mostFrames) {
  for (; !walk.done() && frames.size() < mostFrames; walk.next()) {
    frames.push_back({&walk.body(), walk.bci(), kindOf(walk),
                      walk.isOfCompiledCode() ? walk.code()->level : Level::Interpreter});
  }
  if (frames.size() > mostFrames) frames.resize(mostFrames);
}

// The native stack grows down, and the value stack up.
bool isNoOlderThan(const Sample& sample, const StackWalk& walk) {
  if (walk.isFrozen()) return false;
  if (!walk.isCompiled())
    return std::greater<const Frame*>()(walk.physical().interpreted(), sample.olderFrame);
  return reinterpret_cast<uintptr_t>(walk.physical().compiled().framePointer()) <= sample.framePointer;
}

// Code that had no frame yet, or none at all, was sampled with its caller's frame pointer. A later callee
// that took the sampled one's place would have come to the poll at its very start.
bool isCallerOfFrameless(const Sample& sample, const StackWalk& walk) {
  return !walk.isFrozen() && walk.isCompiled() && walk.code() != sample.code &&
         reinterpret_cast<uintptr_t>(walk.physical().compiled().framePointer()) == sample.framePointer &&
         (walk.bci() != 0 || walk.inlineDepth() != 0);
}

// If the sampled frame has returned, its caller is no longer at that call.
void rewindCaller(std::vector<ProfiledFrame>& frames, StackWalk& walk, const Sample& sample) {
  if (walk.done() || walk.isFrozen() || !walk.isCompiled()) return;
  const CompiledMethod& code = *walk.physical().compiled().code;
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(sample.returnAddress) - reinterpret_cast<uintptr_t>(code.code.data());
  const Safepoint* call = offset <= code.code.size() ? code.safepoints.find(offset) : nullptr;
  if (call == nullptr) return;
  for (uint32_t index = call->scope; index != Scope::kNone; index = code.safepoints.scope(index).caller) {
    addScope(frames, code, code.safepoints.scope(index));
  }
  for (size_t left = walk.inlineDepth() + 1; left != 0; --left) {
    walk.next();
  }
}

// Since the sample the method may have made a call, or returned.
void passSampledFrame(StackWalk& walk, const Sample& sample) {
  StackWalk ahead = walk;
  for (int left = 2; left != 0 && !ahead.done(); --left) {
    const bool isSampled = ahead.method() == sample.method;
    ahead.next();
    if (isSampled) {
      walk = ahead;
      return;
    }
  }
}

}  // namespace

std::vector<ProfiledFrame> profileStack(StackWalk walk, size_t mostFrames) {
  std::vector<ProfiledFrame> frames;
  addRest(frames, walk, mostFrames);
  return frames;
}

std::vector<ProfiledFrame> profileSample(const Thread& thread, const Sample& sample, size_t mostFrames) {
  StackWalk walk(thread);
  std::vector<ProfiledFrame> frames;
  if (sample.place == Sample::Place::Compiled) {
    for (const Scope& scope : sample.code->sourceMap.scopesAt(sample.offset)) {
      addScope(frames, *sample.code, scope);
    }
    if (frames.empty()) frames.push_back({&bodyOf(*sample.method), 0, Kind::Compiled, sample.code->level});
    while (!walk.done() && isNoOlderThan(sample, walk) && !isCallerOfFrameless(sample, walk)) {
      walk.next();
    }
    if (!walk.done() && !isCallerOfFrameless(sample, walk)) rewindCaller(frames, walk, sample);
  } else if (sample.method != nullptr) {
    const bool isNative = sample.place == Sample::Place::Native;
    frames.push_back({&bodyOf(*sample.method), sample.offset, isNative ? Kind::Native : Kind::Interpreted});
    passSampledFrame(walk, sample);
    if (!walk.done() && !walk.isOfCompiledCode() && !walk.isFrozen() &&
        walk.physical().interpreted() == sample.olderFrame) {
      frames.push_back({&walk.body(), sample.olderBci, kindOf(walk)});
      walk.next();
    }
  }
  addRest(frames, walk, mostFrames);
  return frames;
}

}  // namespace jkiln
