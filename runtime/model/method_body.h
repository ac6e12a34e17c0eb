#pragma once

#include <atomic>
#include <cstdint>

#include "classfile/code.h"
#include "classfile/reference_map.h"
#include "runtime/abi/cells.h"
#include "runtime/abi/deopt_reason.h"
#include "runtime/model/contexts.h"
#include "runtime/model/member.h"
#include "runtime/model/runtime_pool.h"

namespace jkiln {

// One version of what a method does: its code, and all that is indexed by that code. Frames, compiled scopes
// and backtraces name a body, so a bytecode index keeps its meaning if the method is given another. Nothing
// here changes but what is learnt of the code. The cells follow it in memory.
struct MethodBody {
  // That a guess failed at an instruction, or that the interpreter saw the same check fail there.
  struct Failure {
    const Failure* next;
    uint32_t bci;
    DeoptReason reason;
    uint64_t context;
  };

  // It is not the method's until Method::body says so.
  static const MethodBody* create(Method& method, const classfile::Code& code, const RuntimePool& pool);

  const LowPointer<Method> method;
  const uint16_t maxLocals;  // At least the arguments, also for a native method.
  const uint16_t maxStack;
  const uint32_t frameSlots;  // What an interpreted frame takes of the value stack.
  const bool entersSlowly;    // It is synchronized, or has a large frame.
  const bool mayBeFreed;      // As RuntimePool::mayBeFreed.
  mutable bool isAltered;     // An agent has changed what the method does, so no intrinsic stands for it.
  const classfile::Code& code;
  const RuntimePool& pool;
  mutable uint32_t watchStamp = 0;  // See hooks.h.
  mutable std::atomic<const classfile::ReferenceMap*> builtReferenceMap = nullptr;
  mutable std::atomic<const Failure*> failures = nullptr;
  mutable std::atomic<const Survey*> surveys = nullptr;  // Those of which it is the root, newest first.
  bool isCurrent() const { return method->body.load(std::memory_order_acquire) == this; }

  Cell* cells() const { return reinterpret_cast<Cell*>(const_cast<MethodBody*>(this) + 1); }
  const classfile::ReferenceMap& referenceMap() const;

  bool reached(uint32_t bci) const { return cellAt(bci) != 0; }
  uint32_t takenCount(uint32_t bci) const { return cellAt(bci + cell::kTaken); }
  uint32_t notTakenCount(uint32_t bci) const { return cellAt(bci + cell::kNotTaken); }
  uint32_t defaultCount(uint32_t bci) const { return cellAt(bci + cell::kDefaultCount); }
  uint32_t caseCount(uint32_t bci, uint32_t row) const { return cellAt(bci + cell::kDefaultCount + 1 + row); }
  // Null until the instruction has been linked. The sum of its counts is how often the instruction ran.
  const TypeProfile* types(uint32_t bci) const {
    return LowPointer<TypeProfile>::fromAddress(cellAt(bci + cell::kTypes));
  }

  bool hasFailed(uint32_t bci, DeoptReason reason, uint64_t context = kEveryContext) const;
  // A guess that has failed for a few callers is given up for all.
  void recordFailure(uint32_t bci, DeoptReason reason, uint64_t context = kEveryContext) const;

 private:
  MethodBody(Method& owner, const classfile::Code& bytecode, const RuntimePool& version);

  Cell cellAt(uint32_t index) const {
    return std::atomic_ref(cells()[index]).load(std::memory_order_acquire);
  }
};

// The present body, which is made at first need. The holder is linked. In any thread state.
const MethodBody& bodyOf(Method& method);

// What an interpreted frame takes besides its locals and operands: see Frame.
inline constexpr uint32_t kFrameOverheadSlots = 6;
// Up to this size, a frame may be pushed after no more than a test that it starts within the stack's limit.
inline constexpr uint32_t kUsualFrameSlots = 2048;

}  // namespace jkiln
