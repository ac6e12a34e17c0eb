#include "classfile/subroutines.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "classfile/instruction.h"
#include "classfile/subroutine_graph.h"

namespace jkiln::classfile {
namespace {

using Node = SubroutineGraph::Node;
using NodeId = SubroutineGraph::NodeId;

// Orders the nodes so that each copy of a subroutine follows its jsr.
std::vector<NodeId> layOut(std::span<const Node> nodes) {
  std::vector<std::vector<uint32_t>> keys;
  for (const Node& node : nodes) {
    keys.push_back(node.callers);
    keys.back().push_back(node.bci);
    keys.back().push_back(0);
  }
  std::vector<NodeId> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin() + 1, order.end(), [&](NodeId a, NodeId b) { return keys[a] < keys[b]; });
  return order;
}

// The conditional branches come in adjacent pairs.
Op oppositeBranch(Op op) {
  const uint8_t first = std::to_underlying(op >= Op::IfNull ? Op::IfNull : Op::IfEq);
  return static_cast<Op>(first + ((std::to_underlying(op) - first) ^ 1));
}

enum class Reach : uint8_t { Near, Far };

// Writes the nodes out as bytecode, all jumps with 16-bit offsets or all with 32.
class Emitter {
 public:
  Emitter(const Code& code, std::span<const Node> nodes, Reach reach)
      : code_(code), nodes_(nodes), order_(layOut(nodes)), reach_(reach), extents_(nodes.size()) {
    for (size_t i = 0; i < order_.size(); ++i) {
      emitNode(order_[i], i + 1 < order_.size() ? order_[i + 1] : SubroutineGraph::kNoNode);
    }
    for (const Jump& jump : jumps_) {
      writeAt(jump.operandBci, extents_[jump.target].startBci - jump.sourceBci, jump.operandBytes);
    }
  }

  size_t size() const { return bytes_.size(); }

  Code finish(Allocator allocator) const {
    Code result = code_;
    result.bytes = allocator.copyArray<uint8_t>(bytes_);
    result.origins = allocator.copyArray<uint16_t>(origins_).data();
    result.handlers = allocator.copyArray<Handler>(handlers());
    return result;
  }

 private:
  struct Extent {
    uint32_t startBci;
    uint32_t endBci;
  };

  struct Jump {
    uint32_t sourceBci;
    uint32_t operandBci;
    uint32_t operandBytes;
    NodeId target;
  };

  void emitNode(NodeId id, NodeId following) {
    const Node& node = nodes_[id];
    const Instruction instruction = decode(code_.bytes, node.bci);
    const uint32_t startBci = here();
    switch (instruction.flow()) {
      case Flow::Jsr: emit(Op::AConstNull); break;
      case Flow::Jump:
      case Flow::Ret: emitGoto(node.next); break;
      case Flow::Branch: emitBranch(instruction.op, node.targets[0]); break;
      case Flow::Switch: emitSwitch(instruction, node.targets); break;
      default:
        bytes_.insert(bytes_.end(), &code_.bytes[node.bci], &code_.bytes[node.bci] + instruction.length);
        break;
    }
    // A goto that is added stays outside the extent: no handler may see the locals as the instruction left
    // them.
    extents_[id] = {.startBci = startBci, .endBci = here()};
    const bool continues = fallsThrough(instruction.flow()) || instruction.op == Op::Jsr;
    if (continues && node.next != following) emitGoto(node.next);
    origins_.resize(bytes_.size(), static_cast<uint16_t>(node.bci));
  }

  void emitGoto(NodeId target) {
    const uint32_t bci = here();
    emit(reach_ == Reach::Near ? Op::Goto : Op::GotoW);
    emitOffset(bci, target, reach_ == Reach::Near ? 2 : 4);
  }

  void emitBranch(Op op, NodeId target) {
    const uint32_t bci = here();
    if (reach_ == Reach::Near) {
      emit(op);
      emitOffset(bci, target, 2);
      return;
    }
    emit(oppositeBranch(op));
    emitValue(fixedLength(op) + fixedLength(Op::GotoW), 2);
    emitGoto(target);
  }

  void emitSwitch(const Instruction& instruction, std::span<const NodeId> targets) {
    const SwitchTable table(code_.bytes, instruction.bci);
    const bool dense = instruction.op == Op::TableSwitch;
    const uint32_t bci = here();
    emit(instruction.op);
    emitValue(0, -here() % 4);
    emitOffset(bci, targets.back(), 4);
    emitValue(dense ? table.key(0) : table.size(), 4);
    if (dense) emitValue(table.key(table.size() - 1), 4);
    for (uint32_t row = 0; row < table.size(); ++row) {
      if (!dense) emitValue(table.key(row), 4);
      emitOffset(bci, targets[row], 4);
    }
  }

  // Each row of the old table becomes one row for each stretch of its copies, so the rows keep their
  // priority.
  std::vector<Handler> handlers() const {
    std::vector<std::vector<Handler>> stretchesOfRow(code_.handlers.size());
    for (const NodeId id : order_) {
      const auto [startBci, endBci] = extents_[id];
      for (const auto& [row, target] : nodes_[id].handlers) {
        std::vector<Handler>& stretches = stretchesOfRow[row];
        const uint32_t handlerBci = extents_[target].startBci;
        if (!stretches.empty() && stretches.back().endBci == startBci &&
            stretches.back().handlerBci == handlerBci) {
          stretches.back().endBci = endBci;
        } else {
          stretches.push_back({startBci, endBci, handlerBci, code_.handlers[row].catchType});
        }
      }
    }
    std::vector<Handler> table;
    for (const std::vector<Handler>& stretches : stretchesOfRow) {
      table.insert(table.end(), stretches.begin(), stretches.end());
    }
    return table;
  }

  uint32_t here() const { return static_cast<uint32_t>(bytes_.size()); }
  void emit(Op op) { bytes_.push_back(std::to_underlying(op)); }

  void emitOffset(uint32_t sourceBci, NodeId target, uint32_t byteCount) {
    jumps_.push_back(
        {.sourceBci = sourceBci, .operandBci = here(), .operandBytes = byteCount, .target = target});
    emitValue(0, byteCount);
  }

  void emitValue(uint32_t value, uint32_t byteCount) {
    bytes_.resize(bytes_.size() + byteCount);
    writeAt(here() - byteCount, value, byteCount);
  }

  void writeAt(uint32_t bci, uint32_t value, uint32_t byteCount) {
    for (uint32_t i = 0; i < byteCount; ++i) {
      bytes_[bci + i] = static_cast<uint8_t>(value >> (8 * (byteCount - 1 - i)));
    }
  }

  const Code& code_;
  std::span<const Node> nodes_;
  std::vector<NodeId> order_;
  Reach reach_;
  std::vector<Extent> extents_;
  std::vector<Jump> jumps_;
  std::vector<uint8_t> bytes_;
  std::vector<uint16_t> origins_;
};

}  // namespace

bool usesSubroutines(const Code& code) {
  for (uint32_t bci = 0; checkedLength(code.bytes, bci) != 0;) {
    const Instruction instruction = decode(code.bytes, bci);
    if (instruction.op == Op::Jsr || instruction.op == Op::Ret) return true;
    bci = instruction.nextBci();
  }
  return false;
}

std::expected<Code, std::string> inlineSubroutines(const Code& code, Allocator allocator) {
  const auto nodes = SubroutineGraph::unfold(code);
  if (!nodes) return std::unexpected(nodes.error());
  const Emitter near(code, *nodes, Reach::Near);
  return near.size() <= INT16_MAX ? near.finish(allocator)
                                  : Emitter(code, *nodes, Reach::Far).finish(allocator);
}

}  // namespace jkiln::classfile
