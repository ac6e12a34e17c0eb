#include "runtime/abi/safepoint_table.h"

#include <algorithm>
#include <utility>

#include "runtime/base/varint.h"

// A safepoint's data is a run of variable-length integers: twice the number of its bases, plus one if it
// holds a monitor; the number of its derived pointers; those references; and its state. A frame's method and
// bci are not there, for its scope has them.
namespace jkiln {
namespace {

class Writer {
 public:
  explicit Writer(std::vector<uint8_t>& bytes) : bytes_(bytes) {}

  void number(uint64_t value) { varint::append(bytes_, value); }
  void signedNumber(int64_t value) { number(varint::foldSign(value)); }

  void value(StateValue value) {
    number(std::to_underlying(value.kind));
    if (value.kind != StateValue::Kind::Dead) signedNumber(value.payload);
  }

  void values(std::span<const StateValue> values) {
    number(values.size());
    for (const StateValue& each : values) {
      value(each);
    }
  }

  void frame(const DeoptFrame& frame) {
    values(frame.locals);
    values(frame.stack);
    number(frame.locks.size());
    for (const LockState& lock : frame.locks) {
      value(lock.object);
      number(lock.elided ? 1 : 0);
    }
  }

  void object(const VirtualObject& object) {
    number(object.classIndex);
    number(object.length);
    number(object.fields.size());
    for (const VirtualObject::Field& field : object.fields) {
      number(field.offset);
      number(std::to_underlying(field.type));
      value(field.value);
    }
  }

 private:
  std::vector<uint8_t>& bytes_;
};

class Reader {
 public:
  explicit Reader(const uint8_t* next) : next_(next) {}

  uint64_t number() {
    return varint::read([this] { return *next_++; });
  }
  int64_t signedNumber() { return varint::unfoldSign(number()); }

  StateValue value() {
    const auto kind = static_cast<StateValue::Kind>(number());
    return {.kind = kind, .payload = kind == StateValue::Kind::Dead ? 0 : signedNumber()};
  }

  std::vector<StateValue> values() {
    std::vector<StateValue> values(number());
    for (StateValue& each : values) {
      each = value();
    }
    return values;
  }

  void frame(DeoptFrame& frame) {
    frame.locals = values();
    frame.stack = values();
    frame.locks.resize(number());
    for (LockState& lock : frame.locks) {
      lock.object = value();
      lock.elided = number() != 0;
    }
  }

  void object(VirtualObject& object) {
    object.classIndex = number();
    object.length = static_cast<int32_t>(number());
    object.fields.resize(number());
    for (VirtualObject::Field& field : object.fields) {
      field.offset = number();
      field.type = static_cast<classfile::Type>(number());
      field.value = value();
    }
  }

 private:
  const uint8_t* next_;
};

// Derived pointers come first, for the collector must measure each from its base before that moves. Every
// base then follows exactly once.
std::vector<ReferenceSlot> inVisitingOrder(std::span<const ReferenceSlot> references) {
  std::vector<ReferenceSlot> slots(references.begin(), references.end());
  for (const ReferenceSlot& slot : references) {
    slots.push_back({.base = slot.base, .derived = slot.base});
  }
  const auto key = [](ReferenceSlot slot) { return std::pair(slot.base == slot.derived, slot.derived); };
  std::ranges::sort(slots, {}, key);
  slots.erase(std::ranges::unique(slots, {}, key).begin(), slots.end());
  return slots;
}

}  // namespace

const Safepoint* SafepointTable::find(uint32_t returnOffset) const {
  const auto found = std::ranges::lower_bound(safepoints_, returnOffset, {}, &Safepoint::returnOffset);
  return found != safepoints_.end() && found->returnOffset == returnOffset ? &*found : nullptr;
}

DeoptState SafepointTable::state(const Safepoint& safepoint) const {
  Reader reader(readReferences(safepoint, [](ReferenceSlot /*skipped*/) {}));
  DeoptState state;
  state.resume = static_cast<Resume>(reader.number());
  state.reason = static_cast<DeoptReason>(reader.number());
  for (uint32_t index = safepoint.scope; index != Scope::kNone; index = scopes_[index].caller) {
    DeoptFrame& frame = state.frames.emplace_back();
    frame.methodIndex = scopes_[index].methodIndex;
    frame.bci = scopes_[index].bci;
  }
  std::ranges::reverse(state.frames);
  for (DeoptFrame& frame : state.frames) {
    reader.frame(frame);
  }
  state.objects.resize(reader.number());
  for (VirtualObject& object : state.objects) {
    reader.object(object);
  }
  return state;
}

size_t SafepointTable::sizeInBytes() const {
  return std::span(safepoints_).size_bytes() + std::span(scopes_).size_bytes() + data_.size();
}

void SafepointTable::Builder::add(uint32_t returnOffset, uint32_t handlerOffset,
                                  std::span<const ReferenceSlot> references, const DeoptState& state) {
  uint32_t innermost = Scope::kNone;
  for (const DeoptFrame& frame : state.frames) {
    const Scope scope{.caller = innermost, .methodIndex = frame.methodIndex, .bci = frame.bci};
    const auto [entry, isNew] = scopeIndices_.try_emplace(scope, table_.scopes_.size());
    if (isNew) table_.scopes_.push_back(scope);
    innermost = entry->second;
  }
  table_.safepoints_.push_back({.returnOffset = returnOffset,
                                .handlerOffset = handlerOffset,
                                .scope = innermost,
                                .dataOffset = static_cast<uint32_t>(table_.data_.size())});

  Writer writer(table_.data_);
  const std::vector<ReferenceSlot> slots = inVisitingOrder(references);
  const bool holdsMonitors =
      std::ranges::any_of(state.frames, [](const DeoptFrame& frame) { return !frame.locks.empty(); });
  const size_t bases =
      std::ranges::count_if(slots, [](ReferenceSlot slot) { return slot.base == slot.derived; });
  writer.number(bases << 1 | (holdsMonitors ? 1 : 0));
  writer.number(slots.size() - bases);
  for (const ReferenceSlot& slot : slots) {
    writer.signedNumber(slot.base);
    writer.signedNumber(slot.derived - slot.base);
  }
  writer.number(std::to_underlying(state.resume));
  writer.number(std::to_underlying(state.reason));
  for (const DeoptFrame& frame : state.frames) {
    writer.frame(frame);
  }
  writer.number(state.objects.size());
  for (const VirtualObject& object : state.objects) {
    writer.object(object);
  }
}

SafepointTable SafepointTable::Builder::finish() && {
  std::ranges::sort(table_.safepoints_, {}, &Safepoint::returnOffset);
  table_.safepoints_.shrink_to_fit();
  table_.scopes_.shrink_to_fit();
  table_.data_.shrink_to_fit();
  return std::move(table_);
}

}  // namespace jkiln
