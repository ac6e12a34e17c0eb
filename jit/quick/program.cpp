#include "jit/quick/program.h"

#include <algorithm>

namespace jkiln::jit::quick {
namespace {

// Nothing is ever mapped in the first page.
constexpr int32_t kFaultingBytes = 4096;

bool setsFlags(const Node& node) {
  return node.is(Op::Compare) || node.is(Op::AddOverflows) || node.is(Op::SubOverflows) ||
         node.is(Op::MulOverflows);
}

// Whether its first input is evaluated as a Test.
bool takesTest(const Node& node) {
  switch (node.op) {
    case Op::Guard:
    case Op::Branch:
    case Op::Select:
    case Op::Not: return true;
    case Op::ZeroExtend: return node.input(0)->type == Type::Bool;
    default: return false;
  }
}

bool faultsInsteadOf(const Node& access, const Node& guard) {
  if (!guard.is(Op::Guard) || guard.reason != DeoptReason::NullCheck) return false;
  if (!access.is(Op::Load) && !access.is(Op::Store)) return false;
  const Node* test = guard.input(0);
  return test->is(Op::Compare) && test->condition == Condition::NotEqual && test->input(1)->isNull() &&
         test->input(0) == access.input(0) && access.input(1)->isConstant(0) &&
         access.access.order == Order::Plain && access.access.offset >= 0 &&
         access.access.offset < kFaultingBytes;
}

bool comparesWholeWord(const Node& user, const Node& load) {
  if ((!user.is(Op::Guard) && !user.is(Op::Branch)) || !load.is(Op::Load)) return false;
  const Node* test = user.input(0);
  return test->is(Op::Compare) && (test->input(0) == &load || test->input(1) == &load) &&
         (load.access.storage == JavaType::Int || load.access.storage == JavaType::Long) &&
         load.access.order <= Order::Opaque;
}

}  // namespace

Test::Test(const Node* condition) : node(condition) {
  for (; node->is(Op::Not); node = node->input(0)) {
    isNegated = !isNegated;
  }
}

bool Test::isStoredBool() const { return !setsFlags(*node); }

Program::Program(const Graph& graph, const Schedule& schedule)
    : values_(graph.nodeCount(), kNoValue), blocks_(graph.blockCount()) {
  const std::vector<UseCount> counts = countUses(graph);
  instructions_.reserve(graph.nodeCount() / 2);
  for (const Block* block : schedule.order()) {
    select(*block, counts);
  }
  for (Position position = 0; position < size(); ++position) {
    values_[nodeOf(position).id] = position;
  }
  uses_.reserve(size_t{4} * size());
  for (Instruction& instruction : instructions_) {
    listUses(instruction);
  }
}

std::vector<Program::UseCount> Program::countUses(const Graph& graph) const {
  std::vector<UseCount> counts(values_.size());
  for (const Block* block : graph.blocks) {
    for (const Node* node : *block) {
      for (size_t index = 0; index < node->inputs.size(); ++index) {
        UseCount& count = counts[node->input(index)->id];
        ++count.all;
        if (index > 0 || !takesTest(*node)) ++count.asValue;
      }
      if (node->state != nullptr)
        node->state->forEachValue([&](const Node* value) { ++counts[value->id].all; });
    }
  }
  return counts;
}

void Program::select(const Block& block, std::span<const UseCount> counts) {
  const Position start = size();
  for (const Node* node : block) {
    if (node->is(Op::CurrentThread) || node->is(Op::StackPointer)) continue;
    if ((setsFlags(*node) || node->is(Op::Not)) && counts[node->id].asValue == 0) continue;
    if (size() > start) {
      Instruction& previous = instructions_.back();
      if (previous.foldedLoad == nullptr && faultsInsteadOf(*node, *previous.node)) {
        previous = {.node = node, .nullCheck = previous.node};
        continue;
      }
      if (comparesWholeWord(*node, *previous.node) && counts[previous.node->id].all == 1 &&
          counts[node->input(0)->id].all == 1) {
        previous = {.node = node, .foldedLoad = previous.node, .nullCheck = previous.nullCheck};
        continue;
      }
    }
    instructions_.push_back({.node = node});
  }
  blocks_[block.id] = {start, size()};
}

void Program::listUses(Instruction& instruction) {
  const Node& node = *instruction.node;
  instruction.firstOperand = uses_.size();
  std::span<const Use> inputs = node.is(Op::Phi) ? std::span<Use>() : node.inputs;
  if (takesTest(node)) {
    const Test test(node.input(0));
    if (test.isStoredBool()) {
      addOperand(instruction, test.node);
    } else {
      addOperand(instruction, test.node->input(0));
      addOperand(instruction, test.node->input(1));
    }
    inputs = inputs.subspan(1);
  }
  for (const Node* input : inputs) {
    addOperand(instruction, input);
  }
  if (&node == node.block->last) {
    for (const Edge& edge : node.block->successors) {
      if (!edge.target->first->is(Op::Phi)) continue;
      const size_t index = edge.target->indexOfPredecessor(node.block);
      for (const Node* phi = edge.target->first; phi->is(Op::Phi); phi = phi->next) {
        addOperand(instruction, phi->input(index));
      }
    }
  }
  instruction.firstStateValue = uses_.size();
  addStateValues(&node);
  addStateValues(instruction.nullCheck);
  instruction.endOfUses = uses_.size();
}

void Program::addOperand(const Instruction& instruction, const Node* node) {
  if (node == instruction.foldedLoad) {
    addOperand(instruction, node->input(0));
    addOperand(instruction, node->input(1));
  } else if (valueOf(node) != kNoValue) {
    uses_.push_back(valueOf(node));
  }
}

void Program::addStateValues(const Node* user) {
  if (user == nullptr || user->state == nullptr) return;
  const std::span<const VirtualState> objects = user->state->objects;
  user->state->forEachValue([&](const Node* node) {
    const auto standsFor = [&](const VirtualState& object) { return object.object == node; };
    if (valueOf(node) != kNoValue && std::ranges::none_of(objects, standsFor)) uses_.push_back(valueOf(node));
  });
}

}  // namespace jkiln::jit::quick
