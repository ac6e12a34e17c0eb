#include "tests/jit/ir_text.h"

#include <algorithm>
#include <deque>
#include <sstream>

#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "runtime/abi/cells.h"
#include "tests/jit/test_target.h"

namespace jkiln::jit {
namespace {

// The text's own numbers are below these, so those of new nodes and blocks stand out.
constexpr uint32_t kNodeCount = 50;
constexpr uint32_t kBlockCount = 10;

constexpr std::string_view kTypes[] = {"void", "bool", "int", "long", "float", "double", "ref"};
constexpr std::string_view kConditions[] = {"==", "!=", "<", "<=", ">", ">=", "u<", "u<=", "u>", "u>="};

// The first value of the enumeration that has the name.
template <typename Enum, typename NameOf>
Enum named(std::string_view name, Enum last, NameOf nameOf) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (nameOf(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  fatal("unknown name {}", name);
}

class TextParser {
 public:
  TextParser(FakeFacts& facts, Graph& graph) : facts_(facts), graph_(graph) {
    for (uint32_t id = 0; id < kNodeCount; ++id) {
      nodes_.push_back(graph.newNode(Op::Parameter, Type::Void));
    }
    for (uint32_t id = 0; id < kBlockCount; ++id) {
      graph.newBlock(1);
    }
  }

  void parseLine(const std::string& line) {
    splitWords(line);
    if (words_.empty()) return;
    if (words_.front().ends_with(':')) {
      block_ = blockNamed(take());
      if (skip("frequency")) block_->frequency = std::stod(take());
    } else if (words_.front() == "at" || words_.front() == "after" || words_.front() == "entering") {
      block_->last->state = parseState();
    } else {
      block_->append(parseNode());
    }
    JKILN_CHECK(words_.empty());
  }

 private:
  // Brackets are words of their own, but for those in the names of array types.
  void splitWords(const std::string& line) {
    const bool isState = line.contains('@');
    std::string spaced;
    for (const char letter : line) {
      const bool isBracket = letter == '(' || letter == ')' || (isState && (letter == '[' || letter == ']'));
      spaced += isBracket ? std::string{' ', letter, ' '} : std::string{letter == ',' ? ' ' : letter};
    }
    std::istringstream stream(spaced);
    for (std::string word; stream >> word;) {
      words_.push_back(word);
    }
  }

  std::string take() {
    std::string word = words_.at(0);
    words_.pop_front();
    return word;
  }

  bool skip(std::string_view word) {
    if (words_.empty() || words_.front() != word) return false;
    words_.pop_front();
    return true;
  }

  Block* blockNamed(const std::string& word) const { return graph_.blocks.at(std::stoi(word.substr(1))); }

  Node* operand(const std::string& word) {
    if (word == "_") return nullptr;
    if (word == "null") return graph_.null();
    if (word == "true" || word == "false") return graph_.boolConstant(word == "true");
    if (word == "T.m") return graph_.methodConstant(FakeFacts::kMethod);
    if (word[0] == 'v') return nodes_.at(std::stoi(word.substr(1)));
    if (const ClassId klass = facts_.classNamed({}, word); klass != ClassId::None)
      return graph_.classConstant(klass);
    return graph_.constant(word.ends_with('L') ? Type::Long : Type::Int, std::stoll(word));
  }

  std::span<Use> operandsUpTo(std::string_view closing) {
    std::vector<Node*> values;
    while (!skip(closing)) {
      values.push_back(operand(take()));
    }
    const std::span<Use> uses = graph_.newArray<Use>(values.size());
    std::ranges::copy(values, uses.begin());
    return uses;
  }

  Node* parseNode() {
    Node* node = words_.front()[0] == 'v' ? operand(take()) : graph_.newNode(Op::Jump, Type::Void);
    skip("=");
    node->op = named(take(), Op::Poll, [](Op op) { return infoOf(op).name; });
    parseDetail(*node);
    if (skip("(")) node->inputs = operandsUpTo(")");
    if (skip("or-deoptimize")) node->onThrow = OnThrow::Deoptimize;
    if (skip("after")) node->guard = operand(take());
    if (skip(":")) parseType(*node);
    while (skip("->")) {
      block_->addSuccessor(blockNamed(take()), node->is(Op::Jump) ? 1 : 0.5F);
    }
    return node;
  }

  void parseDetail(Node& node) {
    if (node.is(Op::Parameter) || node.is(Op::InterfaceTarget)) node.immediate = std::stoi(take());
    if (node.is(Op::Load) || node.is(Op::Store)) node.access = parseAccess();
    if (node.is(Op::Guard) || node.is(Op::Deoptimize)) {
      node.reason = named(take(), DeoptReason::LongLoop, [](DeoptReason reason) { return nameOf(reason); });
    }
    if (node.is(Op::Compare)) {
      node.condition = static_cast<Condition>(std::ranges::find(kConditions, take()) - kConditions);
    }
  }

  Access parseAccess() {
    const std::string word = take();
    const Order order = skip("volatile") ? Order::Volatile : Order::Plain;
    if (word == "raw") return {.storage = JavaType::Int, .order = order, .alias = Alias::Raw};
    if (word[0] == '.') {
      const FieldId id = facts_.fieldNamed(word.substr(1));
      const FieldFacts& field = facts_.about(id);
      return {field.type, order, 0, aliasOfField(id), static_cast<int32_t>(field.offset)};
    }
    const JavaType type = named(word.substr(0, word.find('[')), JavaType::Reference, classfile::typeName);
    return {type, order, log2Bytes(type), aliasOfElements(type), kArrayDataOffset};
  }

  void parseType(Node& node) {
    node.refType.isExact = skip("exact");
    std::string name = take();
    node.refType.isNonNull = name.ends_with('!');
    if (node.refType.isNonNull) name.pop_back();
    node.refType.klass = facts_.classNamed({}, name);
    const bool isClass = node.refType.klass != ClassId::None;
    node.type = isClass ? Type::Ref : static_cast<Type>(std::ranges::find(kTypes, name) - kTypes);
  }

  FrameState* parseState() {
    auto* state = graph_.create<FrameState>();
    const std::string how = take();
    state->resume = how == "at"      ? Resume::Reexecute
                    : how == "after" ? Resume::AfterCall
                                     : Resume::MethodEntry;
    const std::string place = take();
    state->method = FakeFacts::kMethod;
    state->bci = std::stoi(place.substr(place.find('@') + 1));
    for (std::span<Use>* values : {&state->locals, &state->stack}) {
      skip("[");
      *values = operandsUpTo("]");
    }
    if (skip("locked")) {
      state->locks = graph_.newArray<Lock>(1);
      state->locks[0].object = operand(take());
    }
    return state;
  }

  FakeFacts& facts_;
  Graph& graph_;
  std::vector<Node*> nodes_;
  Block* block_ = nullptr;
  std::deque<std::string> words_;
};

}  // namespace

std::unique_ptr<Graph> parseGraph(FakeFacts& facts, std::string_view text) {
  auto graph = std::make_unique<Graph>(testTarget(), FakeFacts::kMethod, kNotOsr);
  TextParser parser(facts, *graph);
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    parser.parseLine(line);
  }
  graph->sortBlocks();
  return graph;
}

std::string PassTest::after(std::initializer_list<Pass*> passes, std::string_view text) {
  const std::unique_ptr<Graph> graph = parseGraph(facts, text);
  EXPECT_EQ(findFlaw(*graph), "");
  std::vector<Pass*> all = passes;
  all.insert(all.end(), {simplifyControlFlow, removeDeadCode});
  for (Pass* pass : all) {
    pass(*graph, facts);
    EXPECT_EQ(findFlaw(*graph), "");
  }

  std::string result = "\n";
  std::istringstream lines(printGraph(*graph, facts));
  for (std::string line; std::getline(lines, line);) {
    result += (line[0] == 'b' ? line.substr(0, line.find(':') + 1) : line) + '\n';
  }
  return result;
}

}  // namespace jkiln::jit
