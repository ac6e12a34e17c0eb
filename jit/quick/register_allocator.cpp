#include "jit/quick/register_allocator.h"

#include <algorithm>

// Allocation within a block.
namespace jkiln::jit::quick {
namespace {

// A value is stored where it is defined if a call that would force the store is at least this frequent, by
// comparison. One store then serves every path, and the slow paths are shorter.
constexpr double kCallShareForEarlyStore = 0.4;
// A read after the loop is further off than any in it.
constexpr uint32_t kAfterLoop = 1U << 24U;
constexpr uint32_t kNever = 1U << 30U;

}  // namespace

RegisterAllocator::RegisterAllocator(const Graph& graph, const Schedule& schedule, const Program& program,
                                     const Liveness& liveness, const Machine& machine, Mover& mover)
    : schedule_(schedule),
      program_(program),
      liveness_(liveness),
      machine_(machine),
      mover_(mover),
      values_(program.size()),
      entries_(graph.blockCount()) {
  entries_[graph.entry()->id] = Snapshot();
  snapshotValues_.reserve(size_t{2} * program.size());
  findPreferences();
}

// Backwards, so that the first use has the last word.
void RegisterAllocator::findPreferences() {
  const auto prefer = [&](const Node* node, Location location) {
    const Value value = program_.valueOf(node);
    if (value != kNoValue && location.isRegister()) values_[value].reg = location.reg();
  };
  for (Position position = program_.size(); position-- > 0;) {
    const Node& node = program_.nodeOf(position);
    if (node.is(Op::Phi)) {
      for (const Node* input : node.inputs) {
        if (const Value value = program_.valueOf(input); value != kNoValue) values_[value].phi = position;
      }
    } else if (node.is(Op::Call)) {
      ArgumentPlacer places(machine_.java, 1);
      for (const Node* input : node.inputs) {
        prefer(input, places.next(input->type));
      }
    } else if (node.is(Op::Return) && !node.inputs.empty()) {
      prefer(node.input(0), Location::in(machine_.results[bankOf(node.input(0)->type)]));
    }
  }
}

void RegisterAllocator::beginBlock(const Block& block) {
  block_ = &block;
  const std::optional<Snapshot>& entry = entries_[block.id];
  if (!entry) fatal("b{} is laid out before all its predecessors", block.id);
  occupied_ = {};
  for (const Register reg : entry->registers) {
    assign(reg, valueIn(*entry, reg));
  }
  dirty_ = entry->dirty;

  references_.clear();
  for (const Value value : liveness_.liveInto(block)) {
    if (typeOf(value) == Type::Ref) references_.push_back(value);
  }
  for (Position position = program_.startOf(block); position < program_.endOf(block); ++position) {
    values_[position].lastUse = position;
    for (const Value value : program_.usesAt(position)) {
      values_[value].lastUse = position;
    }
  }
  for (const Edge& edge : block.successors) {
    for (const Value value : liveness_.liveInto(*edge.target)) {
      values_[value].lastUse = kLiveOut;
    }
  }
}

void RegisterAllocator::beginInstruction(Position position) {
  position_ = position;
  locked_ = {};
}

void RegisterAllocator::endInstruction() {
  for (const Value value : program_.usesAt(position_)) {
    if (const Register reg = registerOf(value); reg != kNoRegister && diesHere(value)) release(reg);
  }
  if (typeOf(position_) == Type::Ref) references_.push_back(position_);
  const Register result = registerOf(position_);
  if (result == kNoRegister) return;
  if (diesHere(position_)) {
    release(result);
  } else if (liveness_.callFrequencyOf(position_) > kCallShareForEarlyStore * block_->frequency) {
    store(result);
  }
}

Register RegisterAllocator::registerOf(Value value) const {
  const Register reg = values_[value].reg;
  return occupied_.contains(reg) && holders_[reg] == value ? reg : kNoRegister;
}

Location RegisterAllocator::locationOf(const Node* node) const {
  const Value value = program_.valueOf(node);
  if (value == kNoValue) {
    if (node->is(Op::CurrentThread)) return Location::in(machine_.thread());
    if (node->is(Op::StackPointer)) return Location::in(machine_.framePointer);
    return Location::of(node);
  }
  if (const Register reg = registerOf(value); reg != kNoRegister) return Location::in(reg);
  JKILN_CHECK(values_[value].slot != 0);
  return Location::slot(values_[value].slot);
}

void RegisterAllocator::assign(Register reg, Value value) {
  holders_[reg] = value;
  values_[value].reg = reg;
  occupied_.add(reg);
}

void RegisterAllocator::release(Register reg) {
  occupied_.remove(reg);
  dirty_.remove(reg);
}

// Slots are shared by values whose lives, from first to last position, do not overlap.
Location RegisterAllocator::ensureSlot(Value value) {
  int32_t& slot = values_[value].slot;
  if (slot != 0) return Location::slot(slot);
  const Node& node = program_.nodeOf(value);
  // All the phis and parameters of a block get their values at once.
  const Position start = node.is(Op::Phi) || node.is(Op::Parameter) ? program_.startOf(*node.block) : value;
  if (!slots_.empty() && slots_.top().first < start) {
    slot = slots_.top().second;
    slots_.pop();
  } else {
    slotBytes_ += kSlotBytes;
    slot = -slotBytes_;
  }
  slots_.emplace(liveness_.endOf(value), slot);
  return Location::slot(slot);
}

void RegisterAllocator::store(Register reg) {
  if (!dirty_.contains(reg)) return;
  mover_.move({ensureSlot(holders_[reg]), Location::in(reg), typeOf(holders_[reg])});
  dirty_.remove(reg);
}

uint32_t RegisterAllocator::distanceToNextRead(Value value) const {
  const std::span<const Position> readers = liveness_.readersOf(value);
  const auto next = std::ranges::lower_bound(readers, position_);
  const uint32_t ahead = next != readers.end() ? *next - position_ : kNever;
  const Block* header = schedule_.headerOf(*block_);
  if (header == nullptr) return ahead;

  const Position start = program_.startOf(*header);
  const Position end = program_.endOf(*schedule_.loopOf(*header).back());
  if (ahead < end - position_) return ahead;
  const auto first = std::ranges::lower_bound(readers, start);
  const bool isReadNextTime = value < start && first != next;
  return isReadNextTime ? end - position_ + *first - start : std::min(ahead + kAfterLoop, kNever);
}

// The value that is read last, as in Belady's rule. One that needs no store counts as twice as far.
Register RegisterAllocator::chooseVictim(RegisterSet candidates) const {
  JKILN_CHECK(!candidates.empty());
  Register victim = candidates.first();
  uint32_t furthest = 0;
  for (const Register reg : candidates) {
    const uint32_t distance = distanceToNextRead(holders_[reg]) * (dirty_.contains(reg) ? 1 : 2);
    if (distance <= furthest) continue;
    furthest = distance;
    victim = reg;
  }
  return victim;
}

// An empty register, locked.
Register RegisterAllocator::take(Type type, Register preferred) {
  const RegisterSet candidates = bankFor(type) - locked_;
  const RegisterSet free = candidates - occupied_;
  Register reg = free.contains(preferred) ? preferred : free.first();
  if (reg == kNoRegister) {
    reg = chooseVictim(candidates);
    store(reg);
    release(reg);
  }
  locked_.add(reg);
  return reg;
}

void RegisterAllocator::claim(Register reg) {
  locked_.add(reg);
  if (!occupied_.contains(reg)) return;
  const Value value = holders_[reg];
  const Register other = (bankFor(typeOf(value)) - occupied_ - locked_).first();
  if (other == kNoRegister) {
    store(reg);
  } else {
    mover_.move({Location::in(other), Location::in(reg), typeOf(value)});
    assign(other, value);
    if (dirty_.contains(reg)) dirty_.add(other);
  }
  release(reg);
}

Register RegisterAllocator::use(const Node* node) {
  const Location location = locationOf(node);
  if (location.isRegister()) {
    locked_.add(location.reg());
    return location.reg();
  }
  const Value value = program_.valueOf(node);
  const Register reg = take(node->type, value != kNoValue ? values_[value].reg : kNoRegister);
  mover_.move({Location::in(reg), location, node->type});
  if (value != kNoValue) assign(reg, value);
  return reg;
}

Location RegisterAllocator::useAnywhere(const Node* node) {
  const Location location = locationOf(node);
  const bool staysInSlot =
      location.kind == Location::Kind::Slot &&
      (diesHere(program_.valueOf(node)) || (bankFor(node->type) - occupied_ - locked_).empty());
  return staysInSlot ? location : Location::in(use(node));
}

Register RegisterAllocator::temporary(Type type) { return take(type, kNoRegister); }

// That of a phi that the value flows into, perhaps by way of others.
Register RegisterAllocator::preferenceOf(Value value, RegisterSet available) const {
  constexpr int kMostPhis = 4;
  for (int step = 0; step < kMostPhis && values_[value].phi != kNoValue; ++step) {
    value = values_[value].phi;
    if (available.contains(values_[value].phiRegister)) return values_[value].phiRegister;
  }
  return kNoRegister;
}

Register RegisterAllocator::define(Register preferred) {
  const RegisterSet bank = bankFor(typeOf(position_));
  RegisterSet available = bank - occupied_;
  for (const Value value : program_.operandsAt(position_)) {
    if (const Register reg = registerOf(value); bank.contains(reg) && diesHere(value)) available.add(reg);
  }
  Register reg = preferenceOf(position_, available);
  for (const Register choice : {values_[position_].reg, preferred, available.first()}) {
    if (reg == kNoRegister && available.contains(choice)) reg = choice;
  }
  if (reg == kNoRegister) reg = take(typeOf(position_), kNoRegister);
  defineIn(reg);
  return reg;
}

Register RegisterAllocator::defineApart() {
  const Type type = typeOf(position_);
  const Register ofPhi = preferenceOf(position_, bankFor(type) - occupied_ - locked_);
  const Register reg = take(type, ofPhi != kNoRegister ? ofPhi : values_[position_].reg);
  defineIn(reg);
  return reg;
}

void RegisterAllocator::defineIn(Register reg) {
  assign(reg, position_);
  dirty_.add(reg);
  locked_.add(reg);
}

void RegisterAllocator::receive(const Node* parameter, Location location) {
  const Value value = program_.valueOf(parameter);
  if (!location.isRegister()) {
    values_[value].slot = location.index;
  } else if (liveness_.endOf(value) != value) {
    assign(location.reg(), value);
    dirty_.add(location.reg());
  }
}

void RegisterAllocator::beforeCall(RegisterSet preserved) {
  for (const Value value : program_.stateValuesAt(position_)) {
    store(registerOf(value));
  }
  for (const Register reg : dirty_ - preserved) {
    if (!diesHere(holders_[reg])) store(reg);
  }
}

void RegisterAllocator::afterCall(RegisterSet preserved) {
  occupied_ = occupied_ & preserved;
  dirty_ = dirty_ & preserved;
}

void RegisterAllocator::appendLiveReferences(std::vector<int32_t>& slots) {
  std::erase_if(references_, [&](Value value) { return diesHere(value); });
  for (const Value value : references_) {
    slots.push_back(values_[value].slot);
  }
}

RegisterAllocator::Snapshot RegisterAllocator::snapshot(RegisterSet registers, RegisterSet dirty,
                                                        std::span<const Value, kRegisterCount> values) {
  const Snapshot result{registers, dirty, static_cast<uint32_t>(snapshotValues_.size())};
  for (const Register reg : registers) {
    snapshotValues_.push_back(values[reg]);
  }
  return result;
}

RegisterAllocator::Snapshot RegisterAllocator::snapshotDirty() {
  RegisterSet needed;
  for (const Value value : program_.stateValuesAt(position_)) {
    if (const Register reg = registerOf(value); dirty_.contains(reg)) needed.add(reg);
  }
  return snapshot(needed, needed, holders_);
}

Register RegisterAllocator::find(const Snapshot& snapshot, Value value) const {
  uint32_t index = snapshot.firstValue;
  for (const Register reg : snapshot.registers) {
    if (snapshotValues_[index++] == value) return reg;
  }
  return kNoRegister;
}

}  // namespace jkiln::jit::quick
