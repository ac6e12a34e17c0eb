#include "interpreter/interpreter.h"

#include "interpreter/activation.h"
#include "runtime/core/execution/deoptimization.h"

// The linker defines these for a section.
extern "C" const uint8_t kHandlersStart[] __asm__("__start_jkiln_handlers");
extern "C" const uint8_t kHandlersEnd[] __asm__("__stop_jkiln_handlers");

namespace jkiln {
namespace {

using interpreter::Caller;

class ThreadedInterpreter final : public Interpreter {
 public:
  Throws<Slot> run(Thread& thread, Method* method, Slot* arguments) override {
    Ref::expireAll();
    MethodProfile& profile = method->profile;
    // As the handlers do for a call between interpreted methods, with a check of the native stack too.
    if (++profile.calls < profile.callLimit.load(std::memory_order_acquire) &&
        arguments <= thread.valueStackLimit &&
        reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) >
            thread.stackLimit.load(std::memory_order_relaxed)) {
      if (const MethodBody& body = *method->body.load(std::memory_order_relaxed); !body.entersSlowly) {
        Frame* frame = pushFrame(thread, body, arguments, Caller::Cpp);
        return resultOf(
            thread, interpreter::handlerAt(body.cells())(body.cells(), frame->operands(), arguments, thread));
      }
    }
    return finish(thread, interpreter::beginCall(thread, method, arguments, Caller::Cpp));
  }

  Throws<Slot> resume(Thread& thread, std::unique_ptr<DeoptimizedFrames> frames) override {
    return finish(thread, interpreter::unpack(thread, std::move(frames), freeSlots(thread), Caller::Cpp));
  }

  void reviewWatches(const MethodBody& body) override { interpreter::reviewWatches(body); }

  std::span<const uint8_t> handlerCode() const override { return {+kHandlersStart, +kHandlersEnd}; }

 private:
  static Throws<Slot> finish(Thread& thread, const interpreter::Next& next) {
    Slot result = next.result;
    if (next.action == interpreter::Next::Action::Interpret) {
      const auto [handler, pc, sp, locals] = resumptionOf(thread, next, Caller::Cpp);
      result = handler(pc, sp, locals, thread);
    }
    return resultOf(thread, result);
  }

  static Throws<Slot> resultOf(const Thread& thread, Slot result) {
    if (thread.exception != nullptr) return Thrown{};
    return result;
  }
};

}  // namespace

std::unique_ptr<Interpreter> createInterpreter() { return std::make_unique<ThreadedInterpreter>(); }

}  // namespace jkiln
