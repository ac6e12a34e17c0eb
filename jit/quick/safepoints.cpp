#include "jit/quick/safepoints.h"

namespace jkiln::jit::quick {

void Safepoints::addCall(const Node& call, std::optional<Label> handler) {
  registers_.appendLiveReferences(callReferences_);
  calls_.push_back({&call, handler, buffer_.size(), static_cast<uint32_t>(callReferences_.size())});
}

Label Safepoints::addExit(const Node& node) {
  const Exit& exit = exits_.emplace_back(&node, registers_.snapshotDirty(), buffer_.newLabel());
  saved_ = saved_ | exit.registers.registers;
  return exit.label;
}

void Safepoints::finish(int32_t frameBytes, bool migrates) {
  frameBytes_ = frameBytes;
  SafepointTable::Builder builder;
  if (migrates) builder.setThreadSlot(kThreadSlot);
  uint32_t nextReference = 0;
  for (const Call& call : calls_) {
    encodeState(*call.node->state, {});
    state_.reason = DeoptReason::Invalidated;
    for (; nextReference < call.endOfReferences; ++nextReference) {
      references_.push_back({callReferences_[nextReference], callReferences_[nextReference]});
    }
    const uint32_t otherwise =
        call.node->onThrow == OnThrow::Unwind ? Safepoint::kNoHandler : Safepoint::kDeoptimizeOnThrow;
    builder.add(call.returnOffset, call.handler ? buffer_.offsetOf(*call.handler) : otherwise, references_,
                state_);
  }
  for (const Exit& exit : exits_) {
    encodeState(*exit.node->state, exit.registers);
    state_.reason = exit.node->reason;
    builder.add(exit.returnOffset, Safepoint::kNoHandler, references_, state_);
  }
  MachineCode& code = buffer_.code();
  code.safepoints = std::move(builder).finish();
  for (const auto& [offset, exit] : faults_) {
    code.nullFaults.push_back({offset, buffer_.offsetOf(exit)});
  }
}

void Safepoints::encodeState(const FrameState& innermost, const RegisterAllocator::Snapshot& registers) {
  const auto encode = [&](const Node* node) { return encodeValue(node, innermost, registers); };
  const auto encodeAll = [&](std::span<const Use> values, std::vector<StateValue>& encoded) {
    encoded.clear();
    for (const Node* value : values) {
      encoded.push_back(encode(value));
    }
  };
  references_.clear();
  state_.resume = innermost.resume;
  std::ranges::move(state_.frames, std::back_inserter(spareFrames_));
  state_.frames.clear();
  for (const FrameState* frame = &innermost; frame != nullptr; frame = frame->caller) {
    if (spareFrames_.empty()) spareFrames_.emplace_back();
    DeoptFrame& encoded = state_.frames.emplace_back(std::move(spareFrames_.back()));
    spareFrames_.pop_back();
    encoded.methodIndex = buffer_.indexOf(frame->method);
    encoded.bci = frame->bci;
    encodeAll(frame->locals, encoded.locals);
    encodeAll(frame->stack, encoded.stack);
    encoded.locks.clear();
    for (const Lock& lock : frame->locks) {
      encoded.locks.push_back({encode(lock.object), lock.isElided});
    }
  }
  std::ranges::reverse(state_.frames);

  state_.objects.clear();
  for (const VirtualState& object : innermost.objects) {
    VirtualObject& encoded = state_.objects.emplace_back(buffer_.indexOf(object.klass), object.length);
    for (const VirtualState::Field& field : object.fields) {
      encoded.fields.push_back({field.offset, field.type, encode(field.value)});
    }
  }
}

StateValue Safepoints::encodeValue(const Node* node, const FrameState& innermost,
                                   const RegisterAllocator::Snapshot& registers) {
  using Kind = StateValue::Kind;
  if (node == nullptr) return {};
  if (node->is(Op::Constant)) return {Kind::Constant, node->immediate};
  if (node->is(Op::ObjectConstant)) return {Kind::HeapConstant, buffer_.indexOf(node->objectId())};
  for (size_t index = 0; index < innermost.objects.size(); ++index) {
    if (innermost.objects[index].object == node) return {Kind::VirtualObject, static_cast<int64_t>(index)};
  }
  const Value value = program_.valueOf(node);
  JKILN_CHECK(value != kNoValue);
  const Register reg = registers_.find(registers, value);
  const int32_t slot = reg != kNoRegister ? slotOfSaved(reg, frameBytes_) : registers_.slotOf(value);
  JKILN_CHECK(slot != 0);
  if (node->type == Type::Ref) references_.push_back({slot, slot});
  return {isWide(node->type) ? Kind::Stack64 : Kind::Stack32, slot};
}

}  // namespace jkiln::jit::quick
