#include "jit/llvm/call_sites.h"

#include <algorithm>

#include "jit/ir/lanes.h"

namespace jkiln::jit {
namespace {

using Kind = StateValue::Kind;

class StateEncoder {
 public:
  StateEncoder(SideTables& tables, const FrameState& innermost, CallSite& site)
      : tables_(tables), innermost_(innermost), site_(site) {}

  void encode() {
    site_.state.resume = innermost_.resume;
    for (const FrameState* frame = &innermost_; frame != nullptr; frame = frame->caller) {
      site_.state.frames.push_back(encodeFrame(*frame));
    }
    std::ranges::reverse(site_.state.frames);
    for (const VirtualState& object : innermost_.objects) {
      VirtualObject encoded{.classIndex = tables_.classes.indexOf(object.klass), .length = object.length};
      for (const VirtualState::Field& field : object.fields) {
        encoded.fields.push_back({field.offset, field.type, encodeValue(field.value)});
      }
      site_.state.objects.push_back(std::move(encoded));
    }
  }

 private:
  DeoptFrame encodeFrame(const FrameState& frame) {
    DeoptFrame encoded{.methodIndex = tables_.methods.indexOf(frame.method), .bci = frame.bci};
    for (const Use& local : frame.locals) {
      encoded.locals.push_back(encodeValue(local));
    }
    while (!encoded.locals.empty() && encoded.locals.back().kind == Kind::Dead) {
      encoded.locals.pop_back();
    }
    for (const Use& operand : frame.stack) {
      encoded.stack.push_back(encodeValue(operand));
    }
    for (const Lock& lock : frame.locks) {
      encoded.locks.push_back({encodeValue(lock.object), lock.isElided});
    }
    return encoded;
  }

  StateValue encodeValue(Node* node) {
    if (node == nullptr) return {};
    if (node->is(Op::Constant)) return {Kind::Constant, node->immediate};
    if (node->is(Op::ObjectConstant))
      return {Kind::HeapConstant, tables_.constants.indexOf(node->objectId())};
    for (size_t i = 0; i < innermost_.objects.size(); ++i) {
      if (innermost_.objects[i].object == node) return {Kind::VirtualObject, static_cast<int64_t>(i)};
    }
    const size_t index = std::ranges::find(site_.operands, node) - site_.operands.begin();
    if (index == site_.operands.size()) site_.operands.push_back(node);
    if (isVector(node->type)) return {Kind::StackVector, static_cast<int64_t>(index)};
    const bool isNarrow = node->type == Type::Int || node->type == Type::Float;
    return {isNarrow ? Kind::Stack32 : Kind::Stack64, static_cast<int64_t>(index)};
  }

  SideTables& tables_;
  const FrameState& innermost_;
  CallSite& site_;
};

}  // namespace

const CallSite& SideTables::addSite(const FrameState& state, DeoptReason reason, OnThrow onThrow) {
  CallSite& site = sites.emplace_back();
  site.onThrow = onThrow;
  site.state.reason = reason;
  StateEncoder(*this, state, site).encode();
  return site;
}

}  // namespace jkiln::jit
