#include "jit/quick/parallel_moves.h"

#include <cstdlib>

namespace jkiln::jit::quick {

ParallelMoves::Place& ParallelMoves::placeOf(Location location) {
  size_t index = location.index;
  if (!location.isRegister()) {
    // Own slots, the caller's slots and arguments take turns.
    const size_t area =
        location.kind == Location::Kind::Argument ? 2 : static_cast<size_t>(location.index > 0);
    index = kRegisterCount + size_t{3} * (std::abs(location.index) / kSlotBytes) + area;
  }
  if (index >= places_.size()) places_.resize(2 * index + 1);
  return places_[index];
}

void ParallelMoves::emit(std::span<Move> moves) {
  for (Move& move : moves) {
    if (move.from.isKnownValue()) continue;
    ++placeOf(move.from).readers;
    placeOf(move.to).writer = &move;
  }
  for (Move& move : moves) {
    if (placeOf(move.to).writer == &move && placeOf(move.to).readers == 0) emitChain(&move);
  }
  for (Move& move : moves) {
    if (placeOf(move.to).writer == &move) breakCycle(move);
  }
  for (const Move& move : moves) {
    if (move.from.isKnownValue()) mover_.move(move);
  }
}

// Making a move may free its source for the move that overwrites that.
void ParallelMoves::emitChain(Move* move) {
  while (move != nullptr) {
    mover_.move(*move);
    placeOf(move->to).writer = nullptr;
    Place& source = placeOf(move->from);
    move = --source.readers == 0 ? source.writer : nullptr;
  }
}

void ParallelMoves::breakCycle(Move& move) {
  const Location scratch = Location::in(scratch_);
  mover_.move({scratch, move.from, move.type});
  placeOf(scratch).readers = 1;
  Place& source = placeOf(std::exchange(move.from, scratch));
  source.readers = 0;
  emitChain(source.writer);
}

}  // namespace jkiln::jit::quick
