// The stack of the calling thread, for a profiler's signal handler.

#include "runtime/base/signal_context.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/frames.h"
#include "runtime/code/tiers.h"
#include "runtime/services/jni/environment.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

// The layouts and the negative counts are those that profilers know from HotSpot.
struct CallFrame {
  jint bci;
  jmethodID method;
};

struct CallTrace {
  JNIEnv* environment;
  jint frameCount;
  CallFrame* frames;
};

constexpr jint kNativeBci = -3;
constexpr jint kUnknownInJava = -5;
constexpr jint kThreadHasExited = -8;

// A walk of the calling thread's stack, which may have been interrupted at any instruction, and which another
// thread may be holding and diverting. So it takes no lock, reads no table that changes, and checks each
// frame pointer and return address before it believes them. Where it cannot, the trace ends.
class AsyncWalk {
 public:
  AsyncWalk(const Thread& thread, std::span<CallFrame> room) : thread_(thread), room_(room) {}

  jint run(void* context) {
    const CompiledMethod* code =
        context != nullptr ? findCode(reinterpret_cast<const void*>(cpu::programCounter(context))) : nullptr;
    if (code != nullptr && !addInterrupted(*code, context)) return finish();
    const CompiledExit* exit = thread_.topExit;
    for (const Frame* frame = thread_.topFrame; count_ < room_.size(); frame = frame->caller) {
      for (; exit != nullptr && isOnNativeStack(exit) && exit->olderFrame == frame; exit = exit->previous) {
        if (!addCompiled(exit->record)) return finish();
      }
      if (frame == nullptr || frame == thread_.mountFrame) break;
      add(*frame->method(), bciOf(*frame));
    }
    return finish();
  }

 private:
  jint finish() const {
    return count_ == 0 && thread_.hasJavaFrames() && !room_.empty() ? kUnknownInJava
                                                                    : static_cast<jint>(count_);
  }

  void add(const Method& method, jint bci) {
    if (count_ < room_.size()) room_[count_++] = {bci, idOf(&method)};
  }

  // The interpreter saves its place only before it calls.
  static jint bciOf(const Frame& frame) {
    return frame.method()->kind == MethodKind::Bytecode
               ? static_cast<jint>(frame.body->code.originalBci(frame.bci()))
               : kNativeBci;
  }

  bool isOnNativeStack(const void* address) const {
    const auto place = reinterpret_cast<uintptr_t>(address);
    return place % sizeof(void*) == 0 && place > thread_.control->nativeStackEnd &&
           place + sizeof(CompiledExit) <= thread_.control->nativeStackStart;
  }

  // Between safepoints it is not known what was inlined. In a prologue or an epilogue the frame pointer is
  // the caller's, which is then left out.
  bool addInterrupted(const CompiledMethod& code, void* context) {
    add(*code.method, 0);
    const auto* record = reinterpret_cast<const FrameRecord*>(cpu::framePointer(context));
    return addCompiled(record);
  }

  // The frames from the one that `callee` returns to. False unless they end where C++ has called compiled
  // code.
  bool addCompiled(const FrameRecord* callee) {
    for (; isOnNativeStack(callee) && count_ < room_.size(); callee = callee->caller) {
      const auto* address = static_cast<const uint8_t*>(callee->returnAddress);
      if (address == tiers().stubs.enterReturned) return true;
      if (callee->caller <= callee) return false;
      if (address == tiers().stubs.divertedReturn) continue;
      const CompiledMethod* code = findCode(address - 1);
      const Safepoint* safepoint =
          code != nullptr ? code->safepoints.find(address - code->code.data()) : nullptr;
      if (safepoint == nullptr) return false;
      for (uint32_t index = safepoint->scope; index != Scope::kNone;
           index = code->safepoints.scope(index).caller) {
        const Scope& scope = code->safepoints.scope(index);
        add(*code->methods[scope.methodIndex],
            static_cast<jint>(code->bodies[scope.methodIndex]->code.originalBci(scope.bci)));
      }
    }
    return false;
  }

  const Thread& thread_;
  const std::span<CallFrame> room_;
  size_t count_ = 0;
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): profilers look for this name.
JKILN_EXPORT void AsyncGetCallTrace(CallTrace* trace, jint depth, void* context) {
  const Thread* thread = Thread::current();
  if (thread == nullptr || thread->jni != trace->environment) {
    trace->frameCount = kThreadHasExited;
    return;
  }
  AsyncWalk walk(*thread, std::span(trace->frames, std::max(depth, 0)));
  trace->frameCount = walk.run(context);
}

}  // namespace jkiln::jvmti
