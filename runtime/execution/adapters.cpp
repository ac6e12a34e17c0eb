#include "runtime/execution/adapters.h"

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/execution/compiled_method.h"
#include "runtime/execution/exits.h"
#include "runtime/execution/native_frames.h"
#include "runtime/execution/tiers.h"
#include "runtime/loading/loading.h"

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

CompiledOutcome enter(Thread& thread, Method* method, const void* entry, Registers& registers,
                      std::span<const uint64_t> stack) {
  Ref::expireAll();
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

void clearArguments(const Method& method, Slot* arguments) {
  std::fill_n(arguments, method.argumentSlots + 1, Slot(0));
}

// Most methods take a few ints and references. They share these lists, which therefore stay in the cache. The
// index has a bit for each argument, set for a reference, below a leading one.
constexpr size_t kMostSharedArguments = 7;
constexpr auto kSharedLists = [] {
  std::array<std::array<Type, kMostSharedArguments + 1>, 2U << kMostSharedArguments> lists{};
  for (unsigned index = 1; index < lists.size(); ++index) {
    const int count = std::bit_width(index) - 1;
    lists[index][0] = static_cast<Type>(count);
    for (int argument = 1; argument <= count; ++argument) {
      lists[index][argument] = (index >> (count - argument) & 1U) != 0 ? Type::Reference : Type::Int;
    }
  }
  return lists;
}();

// The first byte of a list is the count.
const Type* findSharedList(const Method& method) {
  if (method.argumentSlots > kMostSharedArguments) return nullptr;
  unsigned index = method.isStatic() ? 0b1 : 0b11;
  for (const std::string_view parameter : classfile::Parameters(method.descriptor())) {
    const Type type = classfile::stackType(classfile::typeOf(parameter));
    if (type != Type::Int && type != Type::Reference) return nullptr;
    index = index << 1U | (type == Type::Reference ? 1 : 0);
  }
  return kSharedLists[index].data();
}

const Type* makeOwnList(const Method& method) {
  const std::span<Type> list = arenaOf(method.holder).allocateArray<Type>(method.argumentSlots + 1);
  size_t count = 0;
  if (!method.isStatic()) list[++count] = Type::Reference;
  for (const std::string_view parameter : classfile::Parameters(method.descriptor())) {
    list[++count] = classfile::stackType(classfile::typeOf(parameter));
  }
  list[0] = static_cast<Type>(count);
  return list.data();
}

[[gnu::noinline]] const Type* listArgumentTypes(Method* method) {
  const Type* list = findSharedList(*method);
  if (list == nullptr) list = makeOwnList(*method);
  method->argumentTypes.store(list, std::memory_order_release);
  return list;
}

}  // namespace

std::span<const Type> argumentTypesOf(Method* method) {
  const Type* list = method->argumentTypes.load(std::memory_order_acquire);
  if (list == nullptr) list = listArgumentTypes(method);
  return {list + 1, static_cast<size_t>(list[0])};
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
  return enter(thread, method, entry, registers, {stack, places.stackCount()});
}

CompiledOutcome replaceFrame(Thread& thread, CompiledMethod& code, const Slot* stackTop) {
  awaken(code);
  Frame* frame = thread.topFrame;
  std::vector<Slot>& values = thread.osrValues;
  values.assign(frame->locals, frame->locals + frame->method->profile.maxLocals);
  values.insert(values.end(), static_cast<const Slot*>(frame->operands()), stackTop);
  std::vector<Object*>& locks = thread.interpreterLocks;
  values.insert(values.end(), locks.end() - frame->lockCount, locks.end());
  locks.resize(locks.size() - frame->lockCount);
  thread.topFrame = frame->caller;
  clearArguments(*code.method, frame->locals);

  Registers registers;
  registers.integers[2] = reinterpret_cast<uint64_t>(values.data());
  return enter(thread, code.method, code.entry, registers, {});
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
  const NativeFunction body = directlyCallableBody(thread, *method, arguments);
  exit.finish(body != nullptr ? runNativeBody(thread, method, body, arguments)
                              : tiers().interpreter->run(thread, method, arguments));
}

}  // namespace jkiln
