#include "interpreter/interpreter.h"

#include "interpreter/activation.h"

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
    ++method->profile.calls;
    return finish(thread, interpreter::beginCall(thread, method, arguments, Caller::Cpp));
  }

  Throws<Slot> resume(Thread& thread, const DeoptimizedFrames& frames) override {
    return finish(thread, interpreter::unpack(thread, frames, freeSlots(thread), Caller::Cpp));
  }

  std::span<const uint8_t> handlerCode() const override { return {+kHandlersStart, +kHandlersEnd}; }

 private:
  static Throws<Slot> finish(Thread& thread, const interpreter::Next& next) {
    Slot result = next.result;
    if (next.action == interpreter::Next::Action::Interpret) {
      const auto [handler, pc, sp, locals] = continuationOf(thread, next, Caller::Cpp);
      result = handler(pc, sp, locals, thread);
    }
    if (thread.exception != nullptr) return Thrown{};
    return result;
  }
};

}  // namespace

Interpreter* createInterpreter() {
  static ThreadedInterpreter instance;
  return &instance;
}

}  // namespace jkiln
