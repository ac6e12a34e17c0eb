#include "interpreter/fusion.h"

namespace jkiln::interpreter {
namespace {

constexpr int kStepBits = 16;

const Sequences& addAllSequences() {
  static constinit Sequences sequences;
  for (const auto add : {addOperandSequences, addArithmeticSequences, addArraySequences, addBranchSequences,
                         addFieldSequences, addInvokeSequences, addReturnSequences}) {
    add(sequences);
  }
  return sequences;
}

}  // namespace

size_t Sequences::find(uint64_t key) const {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  size_t index = key * kGoldenRatio >> (64 - kRowBits);
  while (rows_[index].key != key && rows_[index].key != 0) {
    index = (index + 1) % rows_.size();
  }
  return index;
}

void Sequences::insert(const Row& row) {
  Row& place = rows_[find(row.key)];
  if (place.key == 0) JKILN_CHECK(++size_ < rows_.size() * 3 / 4);
  place = row;
}

void Sequences::addStep(Handler alone, Handler first, ptrdiff_t length) {
  for (const Handler handler : {alone, first}) {
    insert({.key = encode(handler),
            .handler = static_cast<uint16_t>(encode(alone)),
            .length = static_cast<uint16_t>(length)});
  }
}

void Sequences::addSequence(Handler handler, std::initializer_list<Handler> steps) {
  uint64_t key = 0;
  for (const Handler step : steps) {
    key = key << kStepBits | encode(step);
  }
  insert({.key = key, .handler = static_cast<uint16_t>(encode(handler))});
  Row lead = rows_[find(encode(*steps.begin()))];
  lead.key = encode(handler);
  insert(lead);
}

Cell Sequences::longestAt(const Cell* pc) const {
  Cell longest = 0;
  uint64_t key = 0;
  for (size_t place = 0; place < kMaxSteps; ++place) {
    const Cell handler = encode(handlerAt(pc));
    const Row& step = rows_[find(handler)];
    key = key << kStepBits | (step.key == 0 ? handler : step.handler);
    if (const Row& sequence = rows_[find(key)]; place != 0 && sequence.key != 0) longest = sequence.handler;
    if (step.key == 0) break;
    pc += step.length;
  }
  return longest;
}

void considerSettling(Cell* pc, ptrdiff_t length, Handler alone) {
  // Threads may lose each other's counts.
  constexpr uint32_t kPeriod = 32;
  static std::atomic<uint32_t> calls = 0;
  const uint32_t count = calls.load(std::memory_order_relaxed) + 1;
  calls.store(count, std::memory_order_relaxed);
  if (count % kPeriod != 0 || handlerAt(pc + length) == decode) return;

  static const Sequences& sequences = addAllSequences();
  const Cell longest = sequences.longestAt(pc);
  quicken(pc, longest != 0 ? handlerAt(&longest) : alone);
}

}  // namespace jkiln::interpreter
