#include "tests/jit/random_graph.h"

#include <cmath>
#include <random>

#include "jit/ir/folding.h"
#include "tests/jit/test_target.h"

namespace jkiln::jit {
namespace {

constexpr std::array kTypes = {Type::Int, Type::Double, Type::Long, Type::Float, Type::Int, Type::Double};

class GraphWriter {
 public:
  GraphWriter(Graph& graph, uint32_t seed, size_t variables)
      : graph_(graph), random_(seed), block_(graph.newBlock(1)) {
    graph.returnType = Type::Long;
    for (size_t index = 0; index < variables; ++index) {
      graph.parameterTypes.push_back(kTypes[index % kTypes.size()]);
      variables_.push_back(add(Op::Parameter, graph.parameterTypes.back()));
      variables_.back()->immediate = static_cast<int64_t>(index);
    }
  }

  void write(size_t statements) {
    writeStatements(statements, 0);
    Node* hash = graph_.longConstant(0);
    for (Node* variable : variables_) {
      // The bits of a NaN are not defined, so floats count by their value.
      if (isFloating(variable->type))
        variable = add(Op::Mul, variable->type, {variable, constant(variable->type, 64)});
      if (variable->type != Type::Long) variable = add(Op::Convert, Type::Long, {variable});
      hash = add(Op::Add, Type::Long, {add(Op::Mul, Type::Long, {hash, graph_.longConstant(31)}), variable});
    }
    add(Op::Return, Type::Void, {hash});
    graph_.sortBlocks();
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  Op oneOf(std::initializer_list<Op> ops) { return ops.begin()[below(ops.size())]; }
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return block_->append(graph_.newNode(op, type, inputs));
  }

  Node* constant(Type type, int64_t value) {
    if (type == Type::Float) return graph_.floatConstant(static_cast<float>(value));
    if (type == Type::Double) return graph_.doubleConstant(static_cast<double>(value));
    return graph_.constant(type, type == Type::Int ? static_cast<int32_t>(value) : value);
  }

  Node* operand(Type type) {
    constexpr std::array<int64_t, 10> kValues = {0, 1, -1, 3, 8, 255, 4096, -70'000, INT32_MIN, INT64_MAX};
    while (below(24) != 0) {
      if (Node* variable = variables_[below(variables_.size())]; variable->type == type) return variable;
    }
    return constant(type, kValues[below(kValues.size())]);
  }

  Node* compare(Condition condition, Node* left, Node* right) {
    Node* node = add(Op::Compare, Type::Bool, {left, right});
    node->condition = condition;
    return node;
  }

  Node* condition() {
    if (below(8) == 0) return add(Op::Not, Type::Bool, {condition()});
    if (below(8) == 0) return add(oneOf({Op::And, Op::Or, Op::Xor}), Type::Bool, {condition(), condition()});
    const Type type = kTypes[below(kTypes.size())];
    const std::array inputs = {operand(type), operand(type)};
    if (isInteger(type) && below(8) == 0) {
      return add(oneOf({Op::AddOverflows, Op::SubOverflows, Op::MulOverflows}), Type::Bool,
                 {inputs[0], inputs[1]});
    }
    return compare(static_cast<Condition>(below(10)), inputs[0], inputs[1]);
  }

  Node* integer(Type type) {
    switch (below(8)) {
      case 0: return add(oneOf({Op::Shl, Op::Shr, Op::UShr}), type, {operand(type), operand(Type::Int)});
      case 1: return add(oneOf({Op::Neg, Op::Abs, Op::ReverseBytes}), type, {operand(type)});
      case 2: {
        Node* positive = add(Op::And, type, {operand(type), constant(type, 0xfff)});
        return add(oneOf({Op::Div, Op::Rem}), type,
                   {operand(type), add(Op::Or, type, {positive, constant(type, 1)})});
      }
      case 3:
        if (type == Type::Long) return add(Op::MulHigh, type, {operand(type), operand(type)});
        if (below(2) == 0) return add(Op::ZeroExtend, type, {condition()});
        return add(oneOf({Op::BitCount, Op::LeadingZeros, Op::TrailingZeros}), type, {operand(Type::Long)});
      default:
        return add(oneOf({Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Min, Op::Max}), type,
                   {operand(type), operand(type)});
    }
  }

  Node* floating(Type type) {
    switch (below(8)) {
      case 0:
        return add(oneOf({Op::Neg, Op::Abs, Op::Sqrt, Op::Floor, Op::Ceil, Op::Rint}), type, {operand(type)});
      case 1: return add(Op::Fma, type, {operand(type), operand(type), operand(type)});
      case 2: {
        Node* call = add(Op::CallLeaf, type, {operand(type), operand(type)});
        call->immediate =
            static_cast<int64_t>(type == Type::Float ? Leaf::FloatRemainder : Leaf::DoubleRemainder);
        return call;
      }
      default:
        return add(oneOf({Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Min, Op::Max}), type,
                   {operand(type), operand(type)});
    }
  }

  Node* expression(Type type) {
    const Type other = kTypes[below(kTypes.size())];
    switch (below(8)) {
      case 0: return operand(type);
      case 1: return add(Op::Select, type, {condition(), operand(type), operand(type)});
      case 2: return other != type ? add(Op::Convert, type, {operand(other)}) : operand(type);
      default: return isFloating(type) ? floating(type) : integer(type);
    }
  }

  void writeStatements(size_t count, int depth) {
    for (; count > 0; --count) {
      const size_t choice = depth < 3 ? below(12) : 3;
      if (choice == 0) {
        writeLoop(depth + 1);
      } else if (choice <= 2) {
        writeChoice(choice == 1 ? 2 : 3 + below(5), depth + 1);
      } else {
        Node*& variable = variables_[below(variables_.size())];
        variable = expression(variable->type);
      }
    }
  }

  void jumpTo(Block* target) {
    add(Op::Jump, Type::Void);
    block_->addSuccessor(target);
  }

  void enterSuccessorOf(Block* from, float probability) {
    block_ = graph_.newBlock(from->frequency * probability);
    from->addSuccessor(block_, probability);
  }

  void writeSwitch(size_t ways) {
    Node* key = add(Op::And, Type::Int, {operand(Type::Int), graph_.intConstant(15)});
    const int32_t spacing = below(2) == 0 ? 1 : 1000;
    const std::span<SwitchCase> cases = graph_.newArray<SwitchCase>(ways + 3);
    for (uint32_t row = 0; row < cases.size(); ++row) {
      cases[row] = {static_cast<int32_t>(row + 2) * spacing, static_cast<uint32_t>(1 + row % (ways - 1))};
    }
    add(Op::Switch, Type::Void, {add(Op::Mul, Type::Int, {key, graph_.intConstant(spacing)})})->cases = cases;
  }

  void writeChoice(size_t ways, int depth) {
    ways == 2 ? void(add(Op::Branch, Type::Void, {condition()})) : writeSwitch(ways);
    Block* fork = block_;
    Block* join = graph_.newBlock(fork->frequency);
    const std::vector<Node*> before = variables_;
    std::vector<std::vector<Node*>> inputs(before.size());
    for (size_t way = 0; way < ways; ++way) {
      enterSuccessorOf(fork, below(4) == 0 ? 0.01F : 0.5F);
      variables_ = before;
      writeStatements(below(4), depth);
      jumpTo(join);
      for (size_t index = 0; index < before.size(); ++index) {
        inputs[index].push_back(variables_[index]);
      }
    }
    block_ = join;
    for (size_t index = 0; index < before.size(); ++index) {
      variables_[index] = join->append(graph_.newNode(Op::Phi, before[index]->type, inputs[index]));
    }
  }

  // The test is at its end, so the back edge is one of two.
  void writeLoop(int depth) {
    Block* header = graph_.newBlock(block_->frequency * 4);
    jumpTo(header);
    block_ = header;
    for (Node*& variable : variables_) {
      variable = add(Op::Phi, variable->type, {variable});
    }
    const std::vector<Node*> phis = variables_;
    Node* counter = add(Op::Phi, Type::Int, {graph_.intConstant(0)});
    writeStatements(1 + below(8), depth);
    Node* next = add(Op::Add, Type::Int, {counter, graph_.intConstant(1)});
    add(Op::Branch, Type::Void, {compare(Condition::Less, next, graph_.intConstant(3))});
    block_->addSuccessor(header, 0.75F);
    graph_.addInput(counter, next);
    for (size_t index = 0; index < phis.size(); ++index) {
      graph_.addInput(phis[index], variables_[index]);
    }
    enterSuccessorOf(block_, 0.25F);
  }

  Graph& graph_;
  std::mt19937 random_;
  Block* block_;
  std::vector<Node*> variables_;
};

// As Java's Math.
template <typename T>
T computeFloating(Op op, T a, T b, T c) {
  switch (op) {
    case Op::Min:
    case Op::Max:
      if (std::isunordered(a, b)) return a + b;
      return (a < b || (a == b && std::signbit(a))) == (op == Op::Min) ? a : b;
    case Op::Abs: return std::abs(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Rint: return std::rint(a);
    case Op::Fma: return std::fma(a, b, c);
    case Op::CallLeaf: return std::fmod(a, b);
    default: fatal("{} does not fold", infoOf(op).name);
  }
}

Node* compute(Graph& graph, Facts& facts, Node* node) {
  if (Node* result = fold(graph, facts, node); result->is(Op::Constant)) return result;
  const auto input = [&](size_t index) { return node->input(std::min(index, node->inputs.size() - 1)); };
  if (node->is(Op::MulHigh)) {
    return graph.longConstant(
        static_cast<int64_t>(__int128_t{input(0)->immediate} * input(1)->immediate >> 64));
  }
  if (node->type == Type::Float) {
    return graph.floatConstant(
        computeFloating(node->op, input(0)->asFloat(), input(1)->asFloat(), input(2)->asFloat()));
  }
  return graph.doubleConstant(
      computeFloating(node->op, input(0)->asDouble(), input(1)->asDouble(), input(2)->asDouble()));
}

size_t successorTaken(const Node& terminator, const Node* input) {
  if (terminator.is(Op::Branch)) return input->isConstant(1) ? 0 : 1;
  const auto found = std::ranges::find(terminator.cases, input->asInt(), &SwitchCase::key);
  return found != terminator.cases.end() ? found->successor : 0;
}

}  // namespace

std::unique_ptr<Graph> randomGraph(uint32_t seed, size_t variables, size_t statements) {
  auto graph = std::make_unique<Graph>(testTarget(), MethodId{1}, kNotOsr);
  GraphWriter(*graph, seed, variables).write(statements);
  return graph;
}

int64_t interpret(Graph& graph, Facts& facts, std::span<Node* const> arguments) {
  std::vector<Node*> values(graph.nodeCount());
  const auto valueOf = [&](Node* node) { return node->is(Op::Constant) ? node : values[node->id]; };
  for (const Block* block = graph.entry();;) {
    for (const Node* node = block->firstAfterPhis(); node != block->last; node = node->next) {
      Node* copy = graph.copyNode(*node);
      for (Use& input : copy->inputs) {
        input = valueOf(input);
      }
      values[node->id] = node->is(Op::Parameter) ? arguments[node->immediate] : compute(graph, facts, copy);
    }
    const Node& last = *block->last;
    if (last.is(Op::Return)) return valueOf(last.input(0))->immediate;
    const Block* next =
        block->successor(last.is(Op::Jump) ? 0 : successorTaken(last, valueOf(last.input(0))));
    std::vector<std::pair<uint32_t, Node*>> phis;
    for (const Node* phi = next->first; phi->is(Op::Phi); phi = phi->next) {
      phis.emplace_back(phi->id, valueOf(phi->input(next->indexOfPredecessor(block))));
    }
    for (const auto& [id, value] : phis) {
      values[id] = value;
    }
    block = next;
  }
}

}  // namespace jkiln::jit
