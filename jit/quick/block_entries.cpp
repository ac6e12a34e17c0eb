#include <algorithm>

#include "jit/quick/register_allocator.h"

// Allocation between blocks: the state with which each starts, and the moves that lead to it.
namespace jkiln::jit::quick {
namespace {

// Calls in each turn of a loop. From the first share on, a register is not worth reloading for the next turn;
// from the second, a value is not worth storing in each turn that needs it stored.
constexpr double kCallsThatEmptyRegisters = 0.5;
constexpr double kCallsThatStoreValues = 0.02;

}  // namespace

void RegisterAllocator::appendEdgeMoves(const Block& target, std::vector<Move>& moves) {
  std::optional<Snapshot>& planned = entries_[target.id];
  if (!planned) planned = planEntry(target);
  const Snapshot entry = *planned;
  if (target.predecessors.size() == 1 && !target.first->is(Op::Phi)) return;

  const auto add = [&](Location to, const Node* node) {
    if (const Location from = locationOf(node); from != to) moves.push_back({to, from, node->type});
  };
  RegisterSet stayDirty;
  for (const Register reg : entry.registers) {
    const Value value = valueIn(entry, reg);
    const Node& node = program_.nodeOf(value);
    if (node.is(Op::Phi) && node.block == &target) continue;
    add(Location::in(reg), &node);
    const Register current = registerOf(value);
    if (current != kNoRegister && entry.dirty.contains(reg)) stayDirty.add(current);
  }
  for (const Register reg : dirty_ - stayDirty) {
    const Value value = holders_[reg];
    if (liveness_.isLiveInto(target, value)) add(ensureSlot(value), &program_.nodeOf(value));
  }
  if (!target.first->is(Op::Phi)) return;
  const size_t index = target.indexOfPredecessor(block_);
  for (const Node* phi = target.first; phi->is(Op::Phi); phi = phi->next) {
    const Value value = program_.valueOf(phi);
    const Register reg = values_[value].phiRegister;
    add(reg != kNoRegister ? Location::in(reg) : ensureSlot(value), phi->input(index));
  }
}

RegisterAllocator::Snapshot RegisterAllocator::planEntry(const Block& target) {
  Entry entry;
  for (const Register reg : occupied_) {
    if (liveness_.isLiveInto(target, holders_[reg])) entry.put(reg, holders_[reg]);
  }
  entry.dirty = dirty_ & entry.registers;

  std::vector<Value> wanted;
  if (schedule_.isHeader(target)) {
    wanted = planLoop(target, entry);
  } else if (target.predecessors.size() > 1) {
    dropBeforeMerge(target, entry);
  }
  if (target.first->is(Op::Phi)) placePhis(target, entry);
  for (const Value value : wanted) {
    const Register reg = (bankFor(typeOf(value)) - entry.registers).first();
    if (reg != kNoRegister) entry.put(reg, value);
  }
  return snapshot(entry.registers, entry.dirty, entry.values);
}

// A path that has made a call would have to reload each register, so only those stay that are soon read.
void RegisterAllocator::dropBeforeMerge(const Block& target, Entry& entry) const {
  const auto emptiesRegisters = [&](const Block* other) {
    return other != block_ && liveness_.demandOf(*other).hasCall &&
           schedule_.coldness(*other) <= schedule_.coldness(*block_);
  };
  if (std::ranges::none_of(target.predecessors, emptiesRegisters)) return;
  for (const Register reg : entry.registers - entry.dirty) {
    const std::span<const Position> readers = liveness_.readersOf(entry.values[reg]);
    const auto next = std::ranges::lower_bound(readers, program_.startOf(target));
    if (next == readers.end() || *next >= program_.endOf(target)) entry.registers.remove(reg);
  }
}

// How often the value is read between two positions.
double RegisterAllocator::weightOf(Value value, Position start, Position end) const {
  const std::span<const Position> readers = liveness_.readersOf(value);
  double weight = 0;
  for (auto next = std::ranges::lower_bound(readers, start); next != readers.end() && *next < end; ++next) {
    weight += program_.nodeOf(*next).block->frequency;
  }
  return weight;
}

// The registers that the loop's own values leave over go to the invariants that it reads most, so that stores
// and loads happen before the loop and not in it. Returns those that are still to be loaded.
std::vector<Value> RegisterAllocator::planLoop(const Block& header, Entry& entry) const {
  const std::span<const Block* const> blocks = schedule_.loopOf(header);
  std::array<int, kBankCount> spare{kRegisterCount, kRegisterCount};
  double calls = 0;
  for (const Block* block : blocks) {
    const Liveness::Demand& demand = liveness_.demandOf(*block);
    if (demand.hasCall) calls += block->frequency;
    if (schedule_.coldness(*block) > schedule_.coldness(header)) continue;
    for (size_t bank = 0; bank < kBankCount; ++bank) {
      // One is kept back for constants and temporaries.
      spare[bank] = std::min(spare[bank], machine_.allocatable[bank].size() - 1 - demand.registers[bank]);
    }
  }
  if (calls > kCallsThatEmptyRegisters * header.frequency) {
    entry.registers = entry.dirty = {};
    return {};
  }
  if (calls > kCallsThatStoreValues * header.frequency || std::ranges::min(spare) < 0) entry.dirty = {};

  std::vector<std::pair<double, Value>> invariants;
  for (const Value value : liveness_.liveInto(header)) {
    ++spare[bankOf(typeOf(value))];
    const double weight = weightOf(value, program_.startOf(header), program_.endOf(*blocks.back()));
    if (weight > 0 || registerOf(value) != kNoRegister) invariants.emplace_back(weight, value);
  }
  std::ranges::sort(invariants, std::greater());
  std::vector<Value> wanted;
  for (const auto& [weight, value] : invariants) {
    const bool fits = spare[bankOf(typeOf(value))]-- > 0;
    const Register reg = registerOf(value);
    if (fits && reg == kNoRegister) wanted.push_back(value);
    if (!fits && reg != kNoRegister) entry.registers.remove(reg);
  }
  entry.dirty = entry.dirty & entry.registers;
  return wanted;
}

// First those that can take over their input's register, so that no other phi takes it.
void RegisterAllocator::placePhis(const Block& target, Entry& entry) {
  const size_t index = target.indexOfPredecessor(block_);
  for (const bool inherits : {true, false}) {
    for (const Node* phi = target.first; phi->is(Op::Phi); phi = phi->next) {
      const Value value = program_.valueOf(phi);
      if (values_[value].phiRegister != kNoRegister) continue;
      const RegisterSet free = bankFor(phi->type) - entry.registers;
      const Location input = locationOf(phi->input(index));
      Register reg = inherits && input.isRegister() ? input.reg() : kNoRegister;
      if (!inherits) reg = preferenceOf(value, free);
      if (!inherits && reg == kNoRegister) reg = free.first();
      if (!free.contains(reg)) continue;
      entry.put(reg, value);
      entry.dirty.add(reg);
      values_[value].phiRegister = reg;
    }
  }
}

}  // namespace jkiln::jit::quick
