#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "classfile/descriptor.h"
#include "runtime/abi/deopt_reason.h"
#include "runtime/base/varint.h"

// What the runtime knows of each call in a compiled method: its references, its handler, its place in the
// source and the interpreter frames that it stands for. Every back end writes this format. It holds no
// address: methods, classes and objects are indices into the CompiledMethod's tables, and stack slots are
// byte offsets from the frame pointer.
namespace jkiln {

// Where to find one value of the interpreter's state.
struct StateValue {
  enum class Kind : uint8_t {
    Dead,
    Constant,       // `payload` is the bits; null is 0.
    Stack32,        // `payload` is a slot's offset.
    Stack64,        // A reference must also be among the call's `references`.
    StackVector,    // `payload` is the offset of all the elements of the array whose only field this is.
    HeapConstant,   // `payload` indexes CompiledMethod::constants.
    VirtualObject,  // `payload` indexes DeoptState::objects.
  };

  Kind kind = Kind::Dead;
  int64_t payload = 0;
};

// An object or array whose allocation was removed. Fields that are not listed are zero.
struct VirtualObject {
  struct Field {
    uint32_t offset;
    classfile::Type type;
    StateValue value;
  };

  uint32_t classIndex = 0;
  int32_t length = 0;  // For an array.
  std::vector<Field> fields;
};

struct LockState {
  StateValue object;
  bool elided = false;  // The code did not enter it, so deoptimization must. No other thread can hold it.
};

// One interpreter frame. A long or double takes two values, the second Dead.
struct DeoptFrame {
  uint32_t methodIndex = 0;
  uint32_t bci = 0;
  std::vector<StateValue> locals;  // Dead ones at the end may be left out.
  std::vector<StateValue> stack;   // Without the arguments, in a frame that is in the middle of a call.
  std::vector<LockState> locks;    // Oldest first, so a synchronized method's own comes first.
};

// How the interpreter goes on in the innermost frame. Each outer frame is in the middle of its invoke.
enum class Resume : uint8_t {
  Reexecute,    // Run the instruction at bci. The result of the compiled call is dropped.
  AfterCall,    // The invoke at bci has been made: push its result and go on after it.
  MethodEntry,  // The locals are the arguments, and nothing has happened yet, not even locking.
};

struct DeoptState {
  std::vector<DeoptFrame> frames;  // Outermost first; never empty.
  std::vector<VirtualObject> objects;
  Resume resume = Resume::Reexecute;
  DeoptReason reason = DeoptReason::Invalidated;  // For a call of RuntimeCall::Deoptimize.
};

// A live reference, and a pointer into the same object that must move with it. Often they are one slot.
struct ReferenceSlot {
  int32_t base;
  int32_t derived;
};

struct Safepoint {
  // An exception passes through the frame: it has no handler there, and holds no monitor.
  static constexpr uint32_t kNoHandler = 0;
  // The frame deoptimizes, and the interpreter throws the exception at the innermost frame's bci.
  static constexpr uint32_t kDeoptimizeOnThrow = 1;

  uint32_t returnOffset;
  uint32_t handlerOffset;  // Or one of the two above. The handler takes and clears Thread::exception.
  uint32_t scope;
  uint32_t dataOffset;
};

// A place in a method, which may have been inlined at another.
struct Scope {
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t caller;
  uint32_t methodIndex;
  uint32_t bci;

  auto operator<=>(const Scope&) const = default;
};

class SafepointTable {
 public:
  class Builder;

  // Null if no call returns there.
  const Safepoint* find(uint32_t returnOffset) const;
  const Scope& scope(uint32_t index) const { return scopes_[index]; }
  std::span<const Scope> scopes() const { return scopes_; }
  const Safepoint& at(size_t index) const { return safepoints_[index]; }
  size_t indexOf(const Safepoint& safepoint) const { return &safepoint - safepoints_.data(); }

  // Derived pointers come first, and then each base exactly once.
  template <typename Visit>
  void forEachReference(const Safepoint& safepoint, Visit visit) const {
    readReferences(safepoint, visit);
  }
  uint32_t baseCount(const Safepoint& safepoint) const { return headOf(safepoint) >> 1; }
  // Whether its state has a lock, elided or not.
  bool holdsMonitors(const Safepoint& safepoint) const { return (headOf(safepoint) & 1) != 0; }
  DeoptState state(const Safepoint& safepoint) const;
  // Where the frame keeps its Thread*, if nothing else in it depends on the thread across a call. Such a
  // frame can go on in another thread.
  std::optional<int32_t> threadSlot() const {
    return threadSlot_ != 0 ? std::optional(threadSlot_) : std::nullopt;
  }
  size_t sizeInBytes() const;

  // For the code store, which writes and reads it with the same call.
  template <typename Archive>
  void transfer(Archive& archive) {
    archive(safepoints_, scopes_, data_, threadSlot_);
  }

 private:
  static uint64_t readNumber(const uint8_t*& next) {
    return varint::read([&] { return *next++; });
  }

  uint64_t headOf(const Safepoint& safepoint) const {
    const uint8_t* next = &data_[safepoint.dataOffset];
    return readNumber(next);
  }

  // Returns where the state starts.
  template <typename Visit>
  const uint8_t* readReferences(const Safepoint& safepoint, Visit visit) const {
    const uint8_t* next = &data_[safepoint.dataOffset];
    const uint64_t bases = readNumber(next) >> 1;
    for (uint64_t left = bases + readNumber(next); left != 0; --left) {
      const auto base = static_cast<int32_t>(varint::unfoldSign(readNumber(next)));
      visit(ReferenceSlot{base, base + static_cast<int32_t>(varint::unfoldSign(readNumber(next)))});
    }
    return next;
  }

  std::vector<Safepoint> safepoints_;  // By returnOffset.
  std::vector<Scope> scopes_;
  std::vector<uint8_t> data_;
  int32_t threadSlot_ = 0;
};

class SafepointTable::Builder {
 public:
  // Calls may be added in any order, and references may repeat.
  void add(uint32_t returnOffset, uint32_t handlerOffset, std::span<const ReferenceSlot> references,
           const DeoptState& state);
  void setThreadSlot(int32_t offset) { table_.threadSlot_ = offset; }
  SafepointTable finish() &&;

 private:
  SafepointTable table_;
  std::map<Scope, uint32_t> scopeIndices_;
};

}  // namespace jkiln
