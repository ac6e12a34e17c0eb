#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "runtime/support/arena.h"

// What the interpreter has seen. Counts are written without synchronization, so they are estimates; a reader
// must not rely on two of them agreeing.
namespace jkiln {

struct Class;

// Why compiled code gave a frame back to the interpreter. The code store holds these numbers: add at the end.
// Stored profiles hold these numbers, so new ones go last.
enum class DeoptReason : uint8_t {
  Unreached,      // A path that the profile had never seen.
  Unresolved,     // A reference that was not yet resolved.
  Uninitialized,  // A class that was not yet initialized.
  NullCheck,
  RangeCheck,
  ZeroDivisor,
  NegativeSize,
  CastCheck,
  ArrayStore,
  ClassGuess,  // A class, or a call's target, was not the one in the profile.
  LoopGuess,   // A check that was moved ahead of a loop.
  IntrinsicGuess,
  SharedExit,   // One of several checks that leave by the state of the first.
  Exception,    // An exception reached a call whose handlers were not compiled.
  Locking,      // Monitors were not entered and left in nested pairs.
  Invalidated,  // An assumption was abandoned.
  Stress,
  LongLoop,  // A loop that has no poll would have run for too long.
};
std::string_view nameOf(DeoptReason reason);

// The classes seen at one instruction: the first few by name, the others as one count.
struct TypeProfile {
  struct Row {
    LowPointer<Class> klass;
    uint32_t count;
  };

  std::array<Row, 3> rows;
  uint32_t otherCount;
  uint32_t nullCount;

  void record(Class* klass) {
    for (Row& row : rows) {
      if (row.klass == nullptr) row.klass = klass;
      if (row.klass == klass) {
        ++row.count;
        return;
      }
    }
    ++otherCount;
  }
};

// The interpreter runs a method from an array of cells, one for each byte of its code, so an instruction owns
// as many cells as it has bytes and the bytecode itself is never rewritten. An instruction's first cell is
// zero until it has run. The cells named here are the profile; the others are the interpreter's own.
using Cell = uint32_t;

namespace cell {
inline constexpr uint32_t kTaken = 1;  // Conditional branches.
inline constexpr uint32_t kNotTaken = 2;
inline constexpr uint32_t kCallCount = 2;  // invokestatic, invokespecial and invokedynamic.
inline constexpr uint32_t kTypes = 2;  // The address of a TypeProfile: other invokes, checkcast, instanceof.
inline constexpr uint32_t kDefaultCount = 1;  // Switches. The count of each row of the table follows.
}  // namespace cell

struct MethodProfile {
  // That a guess failed at an instruction, or that the interpreter saw the same check fail there.
  struct Failure {
    const Failure* next;
    uint32_t bci;
    DeoptReason reason;
  };

  // The interpreter reports to the compiler when a count reaches its limit, and the compiler sets the next.
  // A limit of zero sends every call down the interpreter's slow path.
  uint32_t calls = 0;
  std::atomic<uint32_t> callLimit = 0;
  uint32_t loops = 0;  // Backward branches taken.
  std::atomic<uint32_t> loopLimit = 0;
  uint32_t nextLoopReport = 0;  // Stands in for loopLimit while that is zero because there is OSR code.
  uint32_t nextCallReport = 0;  // Likewise for callLimit. Compiled code that counts uses only these two.
  std::atomic<Cell*> cells = nullptr;  // Null until the method is first interpreted.
  std::atomic<const Failure*> failures = nullptr;
  uint16_t maxLocals = 0;  // These two and `entersSlowly` are set before `cells`.
  uint16_t maxStack = 0;
  std::atomic<uint16_t> deoptimizations = 0;  // How often code with this method as its root was retired.
  std::atomic<uint8_t> compilerState = 0;     // Belongs to the compiler.
  bool entersSlowly = false;                  // It is synchronized, or has a large frame.

  bool reached(uint32_t bci) const { return cellAt(bci) != 0; }
  uint32_t takenCount(uint32_t bci) const { return cellAt(bci + cell::kTaken); }
  uint32_t notTakenCount(uint32_t bci) const { return cellAt(bci + cell::kNotTaken); }
  uint32_t callCount(uint32_t bci) const { return cellAt(bci + cell::kCallCount); }
  uint32_t defaultCount(uint32_t bci) const { return cellAt(bci + cell::kDefaultCount); }
  uint32_t caseCount(uint32_t bci, uint32_t row) const { return cellAt(bci + cell::kDefaultCount + 1 + row); }
  // Null until the instruction has been linked. The sum of its counts is how often the instruction ran.
  const TypeProfile* types(uint32_t bci) const {
    return LowPointer<TypeProfile>::fromAddress(cellAt(bci + cell::kTypes));
  }

  bool hasFailed(uint32_t bci, DeoptReason reason) const;
  void recordFailure(Arena& arena, uint32_t bci, DeoptReason reason);

 private:
  Cell cellAt(uint32_t index) const {
    Cell* all = cells.load(std::memory_order_acquire);
    return all == nullptr ? 0 : std::atomic_ref(all[index]).load(std::memory_order_acquire);
  }
};

}  // namespace jkiln
