#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "classfile/code.h"
#include "classfile/control_flow.h"

namespace jkiln::classfile {

// A borrowed set of local-variable slots.
class LiveLocals {
 public:
  static constexpr uint32_t kWordBits = 64;

  explicit LiveLocals(std::span<const uint64_t> words) : words_(words) {}

  bool contains(uint32_t slot) const {
    return slot / kWordBits < words_.size() && ((words_[slot / kWordBits] >> (slot % kWordBits)) & 1) != 0;
  }
  std::span<const uint64_t> words() const { return words_; }

 private:
  std::span<const uint64_t> words_;
};

// Which locals may still be read. Any instruction is taken to be able to reach the handlers that cover it, so
// what a handler reads is live throughout its range. Of a long or double only the first slot is live.
// Only bytecode counts: whoever needs `this` for longer, as a synchronized method does, keeps it elsewhere.
class Liveness {
 public:
  // `flow` is valid. Neither argument is kept.
  Liveness(const Code& code, const ControlFlow& flow);

  // Before the instruction at `bci`, in constant time. Nothing is live in unreachable code.
  LiveLocals liveAt(uint32_t bci) const {
    return LiveLocals(std::span(sets_).subspan(setOfBci_[bci] * wordsPerSet_, wordsPerSet_));
  }
  bool isLive(uint32_t slot, uint32_t bci) const { return liveAt(bci).contains(slot); }

 private:
  size_t wordsPerSet_;
  std::vector<uint64_t> sets_;  // Neighbouring instructions share a set that does not change.
  std::vector<uint32_t> setOfBci_;
};

}  // namespace jkiln::classfile
