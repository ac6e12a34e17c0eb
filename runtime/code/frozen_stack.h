#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/code/compiled_method.h"
#include "runtime/code/frames.h"
#include "runtime/heap/object.h"

// The frames of a continuation that are on no thread's stack. They lie in two ordinary arrays, a long[] and
// an Object[], so the collector needs to know nothing of them. Both arrays are used as stacks, oldest frame
// first, and a freeze or a thaw touches only their tops.
//
// The classes here are views, which are good until the next safepoint.
namespace jkiln {

// An amount of the two arrays, or a place in them.
struct FrozenExtent {
  uint32_t words = 0;
  uint32_t references = 0;

  FrozenExtent operator+(FrozenExtent more) const {
    return {words + more.words, references + more.references};
  }
  FrozenExtent operator-(FrozenExtent less) const {
    return {words - less.words, references - less.references};
  }
  bool operator==(const FrozenExtent&) const = default;
};

// The interpreter's state of one frame.
struct InterpretedState {
  const MethodBody* body;
  uint32_t bci;
  Resume resume;
  std::span<const Slot> locks;     // Oldest first.
  std::span<const Slot> locals;    // Dead ones at the end may be left out.
  std::span<const Slot> operands;  // Without the arguments, in a frame that is in the middle of a call.
};

// One physical frame.
//
//                Words, before the Trailer                    References, after a keeper
//   Compiled     Its bytes, then its arguments on the stack   Those that its safepoint lists as bases
//   Interpreted  Its primitive locals and operands            Its other locals and operands, then its locks
//
// A compiled frame's derived pointers are kept as distances from their bases. The keeper is that of its
// CompiledMethod, or that of its body's RuntimePool if that may be freed.
class FrozenRecord {
 public:
  FrozenExtent start() const { return start_; }
  bool isCompiled() const { return trailer_.isCompiled != 0; }
  // Whether this frame or an older one has entered a monitor.
  bool isUnderMonitor() const { return trailer_.isUnderMonitor != 0; }

  // For a compiled frame.
  CompiledMethod& code() const { return *trailer_.code; }
  const Safepoint& safepoint() const { return code().safepoints.at(trailer_.position); }
  // From its stack pointer up to its frame pointer.
  size_t frameWords() const { return trailer_.frameWords; }
  std::span<const uint64_t> stackArguments() const {
    return {firstWord() + frameWords(), trailer_.argumentWords};
  }
  // Writes the frame around `callee->caller`, where there is room for it, and makes `callee` return to it.
  // The frame's own record, and its thread slot, are left to the caller.
  CompiledFrame restoreAbove(FrameRecord* callee) const;
  // The same, in `memory`, for a frame that is only to be read.
  CompiledFrame restoreIn(std::vector<Slot>& memory) const;

  // For an interpreted frame.
  const MethodBody& body() const { return *trailer_.body; }
  uint32_t bci() const { return trailer_.position; }
  Resume resume() const { return static_cast<Resume>(trailer_.resume); }
  // Its locks, locals and operands are appended to `values`, in that order. The result refers to them.
  InterpretedState appendState(std::vector<Slot>& values) const;

 private:
  friend class FrozenStack;

  struct Trailer {
    union {
      CompiledMethod* code;
      const MethodBody* body;
    };
    uint32_t position : 28;  // The index of its safepoint, or its bci.
    uint32_t resume : 2;
    uint32_t isCompiled : 1;
    uint32_t isUnderMonitor : 1;
    union {
      uint16_t frameWords;
      uint16_t operandCount;
    };
    union {
      uint16_t argumentWords;
      uint16_t lockCount;
    };
  };
  static constexpr uint32_t kTrailerWords = sizeof(Trailer) / sizeof(uint64_t);

  static FrozenExtent extentOf(const Trailer& trailer);
  FrozenRecord(Ref words, Ref references, FrozenExtent end);
  const uint64_t* firstWord() const { return words_->elements<uint64_t>().data() + start_.words; }

  Ref words_;
  Ref references_;
  Trailer trailer_;
  FrozenExtent start_;
};

class FrozenStack {
 public:
  // Where the oldest frame starts. The first word says how far beyond that the newest ends.
  static constexpr FrozenExtent kBottom = {.words = 1, .references = 0};

  // Both are null until the first freeze.
  FrozenStack(Ref words, Ref references) : words_(words), references_(references) {}

  FrozenExtent top() const { return words_ ? kBottom + used() : kBottom; }
  bool isEmpty() const { return top() == kBottom; }
  FrozenRecord recordBelow(FrozenExtent end) const { return {words_, references_, end}; }
  FrozenRecord newest() const { return recordBelow(top()); }
  bool holdsMonitors() const { return !isEmpty() && newestTrailer().isUnderMonitor != 0; }

  static FrozenExtent extentOf(const CompiledFrame& frame) {
    return FrozenRecord::extentOf(trailerOf(frame));
  }
  static FrozenExtent extentOf(const InterpretedState& state) {
    return FrozenRecord::extentOf(trailerOf(state));
  }
  // The arrays have room. A compiled frame's code has a thread slot and a keeper.
  void push(const CompiledFrame& frame) const;
  void push(const InterpretedState& state) const;
  // Forgets that frame and all newer ones, and lets go of their objects.
  void popDownTo(const FrozenRecord& oldest) const;

 private:
  using Trailer = FrozenRecord::Trailer;

  static Trailer trailerOf(const CompiledFrame& frame);
  static Trailer trailerOf(const InterpretedState& state);
  FrozenExtent& used() const { return *words_->address<FrozenExtent>(kArrayDataOffset); }
  uint64_t* wordAt(uint32_t index) const { return words_->elements<uint64_t>().data() + index; }
  const Trailer& newestTrailer() const { return reinterpret_cast<const Trailer*>(wordAt(top().words))[-1]; }
  void finishPush(Trailer trailer, FrozenExtent end) const;

  Ref words_;
  Ref references_;
};

// The frames of a running continuation that have yet to thaw. They are older than its frames on the thread's
// stacks, and newer than `base`.
struct FrozenCallers {
  const FrozenCallers* outer;
  const Frame* base;
  Handle words;
  Handle references;

  FrozenStack stack() const { return {words.get(), references.get()}; }
};

}  // namespace jkiln
