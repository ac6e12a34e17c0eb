#pragma once

#include <span>
#include <vector>

#include "jit/quick/location.h"

namespace jkiln::jit::quick {

// Something that emits moves. One from memory to memory must leave Machine::scratch alone.
class Mover {
 public:
  virtual void move(const Move& move) = 0;

 protected:
  ~Mover() = default;
};

// Emits moves that are meant to happen all at once, in time that is linear in their number.
class ParallelMoves {
 public:
  ParallelMoves(Mover& mover, Register scratch) : mover_(mover), scratch_(scratch) {}

  // No two have the same destination, and none leads from a place to itself. They are used up.
  void emit(std::span<Move> moves);

 private:
  struct Place {
    uint32_t readers = 0;  // Moves that are still to be made.
    Move* writer = nullptr;
  };

  Place& placeOf(Location location);
  void emitChain(Move* move);
  void breakCycle(Move& move);

  Mover& mover_;
  Register scratch_;
  std::vector<Place> places_;  // All are blank between two calls.
};

}  // namespace jkiln::jit::quick
