#include "runtime/core/execution/adapters.h"

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/code/code_registry.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/tiers.h"
#include "runtime/core/execution/deoptimization_stress.h"
#include "runtime/core/execution/exits.h"
#include "runtime/core/execution/native_frames.h"
#include "runtime/core/execution/stubs.h"
#include "runtime/model/argument_types.h"

namespace jkiln {
namespace {

using classfile::Type;

// Gives the place of each Java argument in turn, after the thread and the method.
template <typename Word>
class ArgumentPlaces {
 public:
  ArgumentPlaces(Registers& registers, Word* stack) : registers_(registers), stack_(stack) {}

  Word& next(Type type) {
    if (isFloating(type)) {
      if (floatCount_ < kFloatRegisters) return registers_.floats[floatCount_++];
    } else if (integerCount_ < cpu::kIntegerRegisters) {
      return registers_.integers[integerCount_++];
    }
    return stack_[stackCount_++];
  }

  size_t stackCount() const { return stackCount_; }

 private:
  Registers& registers_;
  Word* stack_;
  size_t integerCount_ = 2;
  size_t floatCount_ = 0;
  size_t stackCount_ = 0;
};

void clearArguments(const Method& method, Slot* arguments) {
  std::fill_n(arguments, method.argumentSlots + 1, Slot(0));
}

}  // namespace

CompiledOutcome enterCompiled(Thread& thread, Method* method, const void* entry, Registers& registers,
                              std::span<const uint64_t> stack) {
  registers.integers[0] = reinterpret_cast<uint64_t>(&thread);
  registers.integers[1] = reinterpret_cast<uint64_t>(method);
  CompiledOutcome outcome;
  if (jkilnEnterCompiled(&registers, entry, stack.data(), stack.size())) {
    outcome.result = isFloating(method->returnType) ? registers.floats[0] : registers.integers[0];
  } else {
    outcome.frames.reset(reinterpret_cast<DeoptimizedFrames*>(registers.integers[0]));
  }
  return outcome;
}

CompiledOutcome callCompiled(Thread& thread, Method* method, const void* entry, Slot* arguments) {
  const std::span<const Type> types = argumentTypesOf(method);
  Registers registers;
  // Sized to fit, because every round trip between the tiers costs this much native stack.
  auto* stack = static_cast<uint64_t*>(__builtin_alloca(types.size() * sizeof(uint64_t)));
  ArgumentPlaces places(registers, stack);
  const Slot* next = arguments;
  for (const Type type : types) {
    places.next(type) = next->bits;
    next += classfile::slotCount(type);
  }
  clearArguments(*method, arguments);
  Ref::expireAll();
  return enterCompiled(thread, method, entry, registers, {stack, places.stackCount()});
}

Throws<Slot> callCompiledFromCpp(Thread& thread, Method* method, const void* entry,
                                 std::span<const Type> types, const Slot* arguments) {
  Ref::expireAll();
  Registers registers;
  auto* stack = static_cast<uint64_t*>(__builtin_alloca(types.size() * sizeof(uint64_t)));
  ArgumentPlaces places(registers, stack);
  for (const Type type : types) {
    places.next(type) = arguments++->bits;
  }
  return finishCompiled(thread,
                        enterCompiled(thread, method, entry, registers, {stack, places.stackCount()}));
}

CompiledOutcome replaceFrame(Thread& thread, CompiledMethod& code, const Slot* stackTop) {
  awaken(code);
  Frame* frame = thread.topFrame;
  std::vector<Slot>& values = thread.osrValues;
  values.assign(frame->locals, frame->locals + frame->body->maxLocals);
  values.insert(values.end(), static_cast<const Slot*>(frame->operands()), stackTop);
  std::vector<Object*>& locks = thread.interpreterLocks;
  values.insert(values.end(), locks.end() - frame->lockCount, locks.end());
  locks.resize(locks.size() - frame->lockCount);
  thread.topFrame = frame->caller;
  clearArguments(*code.method, frame->locals);

  Registers registers;
  registers.integers[2] = reinterpret_cast<uint64_t>(values.data());
  Ref::expireAll();
  return enterCompiled(thread, code.method, code.entry, registers, {});
}

void jkilnOnInterpreterCall(Transfer& transfer) {
  Thread& thread = Exit::threadOf(transfer);
  auto* method = reinterpret_cast<Method*>(transfer.registers.integers[1]);
  Exit exit(thread, transfer);
  stressDeoptimization(thread);

  Slot* arguments = freeSlots(thread);
  Slot* next = arguments;
  ArgumentPlaces places(transfer.registers, transfer.stackArguments());
  for (const Type type : argumentTypesOf(method)) {
    *next = places.next(type);
    next += classfile::slotCount(type);
  }
  const NativeFunction body = directlyCallableFunction(thread, *method, arguments);
  exit.finish(body != nullptr ? runNativeFunction(thread, method, body, arguments)
                              : tiers().interpreter->run(thread, method, arguments));
}

}  // namespace jkiln
