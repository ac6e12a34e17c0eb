#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "classfile/instruction.h"
#include "runtime/abi/object_layout.h"
#include "runtime/code/frames.h"
#include "runtime/heap/object.h"
#include "runtime/threads/thread.h"

// The interpreter is threaded code over a method's cells (see runtime/abi/cells.h). The low half of an
// instruction's first cell locates its handler, and the high half is an operand. Zero means `decode`, so each
// instruction is decoded when it first runs. A handler that must link its instruction does so once, and then
// stores a quicker one.
//
// A handler ends by jumping to the next. `sp` is the first free slot of the operand stack. Before anything
// that may collect, a handler saves `pc` in the frame and leaves its operands where they were.

// NOLINTBEGIN(bugprone-macro-parentheses): these expand to declarations and statements.
#define JKILN_HANDLER(name)                                                                        \
  __attribute__((preserve_none, aligned(kHandlerAlignment), section("jkiln_handlers"))) Slot name( \
      [[maybe_unused]] Cell* pc, [[maybe_unused]] Slot* sp, [[maybe_unused]] Slot* locals,         \
      [[maybe_unused]] Thread& thread)
#define JKILN_COLD_HANDLER(name) [[gnu::noinline, gnu::cold]] JKILN_HANDLER(name)
#define JKILN_JUMP_TO(handler) [[clang::musttail]] return (handler)(pc, sp, locals, thread)
#define JKILN_CONTINUE_AT(nextPc, nextSp)                                               \
  do {                                                                                  \
    Cell* const resumeAt = (nextPc);                                                    \
    [[clang::musttail]] return handlerAt(resumeAt)(resumeAt, (nextSp), locals, thread); \
  } while (false)
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(hidden)
namespace jkiln::interpreter {

// All handlers lie in one section, and are located in these units from `decode`. Sanitizers make them too
// long for the unit that an addressing mode can scale by.
inline constexpr intptr_t kHandlerUnit = kChecked ? 64 : 8;
inline constexpr size_t kHandlerAlignment = kChecked ? 64 : 16;

using Handler = Slot(__attribute__((preserve_none)) *)(Cell* pc, Slot* sp, Slot* locals, Thread& thread);

JKILN_HANDLER(decode);
// Stands in for the handler of an instruction that a debugger may be watching: see watch.cpp.
JKILN_HANDLER(watch);
// These end the newest frame for a debugger, as WatchVerdict describes.
JKILN_HANDLER(returnEarly);
JKILN_HANDLER(repeatCall);
// Throws the pending exception in the newest frame, whose pc is saved. It needs no argument but the thread.
JKILN_HANDLER(unwind);
// These save pc, record the failure in the profile, and throw.
JKILN_HANDLER(failNullCheck);
JKILN_HANDLER(failZeroDivisor);

inline Handler handlerAt(const Cell* pc) {
  using Half [[gnu::may_alias]] = int16_t;
#ifdef __x86_64__
  // Every load acquires here, and LLVM widens only a plain one in the same instruction.
  const intptr_t distance = *reinterpret_cast<const volatile Half*>(pc);
  std::atomic_signal_fence(std::memory_order_acquire);
#else
  const intptr_t distance = __atomic_load_n(reinterpret_cast<const Half*>(pc), __ATOMIC_ACQUIRE);
#endif
  return reinterpret_cast<Handler>(reinterpret_cast<intptr_t>(&decode) + distance * kHandlerUnit);
}

inline uint16_t operandOf(const Cell* pc) {
  using Half [[gnu::may_alias]] = uint16_t;
  return reinterpret_cast<const Half*>(pc)[1];
}
inline int16_t signedOperandOf(const Cell* pc) { return static_cast<int16_t>(operandOf(pc)); }

template <typename T>
T* pointerIn(Cell cell) {
  return LowPointer<T>::fromAddress(cell);
}

template <typename T>
Cell cellOf(T* pointer) {
  JKILN_CHECK(reinterpret_cast<uintptr_t>(pointer) <= UINT32_MAX);
  return LowPointer<T>(pointer).address();
}

// A first cell.
Cell encode(Handler handler, uint32_t operand = 0);

// Replaces an instruction's handler, once its other cells are written. The operand never changes, for another
// thread may be between reading the handler and reading that. A watched instruction keeps its cell, so the
// caller must go on at `handler`, and not at the cell.
inline void quicken(Cell* pc, Handler handler) {
  if (handlerAt(pc) == watch) return;
  std::atomic_ref(*pc).store(encode(handler, operandOf(pc)), std::memory_order_release);
}

// False if neither a compiler nor the event log would read the counts. The handlers that keep them have a
// parameter `kCounts`, for counting costs a tenth of the time, and far more where threads share a method.
bool keepsCounts();

// Gives the instruction a TypeProfile unless it has one.
void addTypeProfile(const MethodBody& body, Cell* pc);
inline TypeProfile& typeProfileAt(const Cell* pc) { return *pointerIn<TypeProfile>(pc[cell::kTypes]); }

// Saves pc, and returns the frame.
inline Frame& sync(Cell* pc, Thread& thread) {
  thread.topFrame->pc = pc;
  return *thread.topFrame;
}

void recordFailure(const Frame& frame, DeoptReason reason);

// An instruction about to be decoded. The decoder writes its other cells, and returns the first.
struct Site {
  const MethodBody& body;
  const classfile::Instruction& instruction;
  Cell* pc;
};

// The first cell of the frame's instruction, whose other cells it writes.
Cell decodeAt(const Frame& frame);
bool isWatched(const Frame& frame);
void reviewWatches(const MethodBody& body);
// One for each file of handlers. They return nothing for the instructions of the others.
std::optional<Cell> decodeOperands(const Site& site);
std::optional<Cell> decodeArithmetic(const Site& site);
std::optional<Cell> decodeBranch(const Site& site);
std::optional<Cell> decodeField(const Site& site);
std::optional<Cell> decodeArray(const Site& site);
std::optional<Cell> decodeObject(const Site& site);
std::optional<Cell> decodeInvoke(const Site& site);
std::optional<Cell> decodeReturn(const Site& site);

// Values by their C++ type, with Narrow for a reference in the heap and bool for a store that keeps one bit.
template <typename T>
inline constexpr ptrdiff_t kSlots = sizeof(T) == sizeof(int64_t) ? 2 : 1;

template <typename T>
T valueOf(const Slot& slot) {
  if constexpr (std::is_same_v<T, bool>) {
    return (slot.bits & 1) != 0;
  } else if constexpr (std::is_same_v<T, float>) {
    return slot.asFloat();
  } else if constexpr (std::is_same_v<T, double>) {
    return slot.asDouble();
  } else {
    return static_cast<T>(slot.bits);
  }
}

template <typename T, std::memory_order kOrder = std::memory_order_relaxed>
Slot loadFrom(Object* object, size_t offset) {
  if constexpr (std::is_same_v<T, Narrow>) {
    return object->loadRef(offset, kOrder);
  } else {
    return object->load<T>(offset, kOrder);
  }
}

template <typename T, std::memory_order kOrder = std::memory_order_relaxed>
void storeInto(Object* object, size_t offset, const Slot& value) {
  if constexpr (std::is_same_v<T, Narrow>) {
    object->storeRef(offset, value.asRef(), kOrder);
  } else {
    object->store<T>(offset, valueOf<T>(value), kOrder);
  }
}

}  // namespace jkiln::interpreter
#pragma GCC visibility pop
