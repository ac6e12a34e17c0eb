#include "jit/quick/quick_back_end.h"

#include <random>

#include <gtest/gtest.h>

#include "jit/cache/code_cache.h"
#include "jit/cache/externals.h"
#include "jit/ir/printer.h"
#include "jit/quick/cpu_emitter.h"
#include "runtime/core/execution/stubs.h"
#include "tests/jit/ir_text.h"
#include "tests/jit/random_graph.h"
#include "tests/jit/test_target.h"

// Runs the quick back end's code for graphs that need no VM.
namespace jkiln::jit {
namespace {

class QuickBackEnd : public testing::Test {
 protected:
  void SetUp() override {
    if (!testTarget().features.runsQuickCode) GTEST_SKIP() << "this processor has no quick tier";
  }

  MachineCode compile(const Graph& graph) { return backEnd_->compile(graph, nullptr).value(); }

  const void* place(const MachineCode& code) {
    const CodeCache::Block block = cache_->allocate(code.bytes.size(), 0).value();
    const auto resolve = [&](Symbol symbol) { return addressOfExternal(code.externals[symbol.index]); };
    EXPECT_TRUE(cache_->write(block, code, resolve));
    return block.code.data();
  }

  // The caller may leave anything above an Int.
  static int64_t run(const void* entry, std::span<Node* const> arguments) {
    Registers registers{};
    std::vector<uint64_t> stack;
    size_t integers = quick::Machine::kHiddenArguments;
    size_t floats = 0;
    for (const Node* argument : arguments) {
      const uint64_t bits = argument->immediate ^ (argument->type == Type::Int ? uint64_t{0xbad} << 32U : 0);
      if (isFloating(argument->type) && floats < kFloatRegisters) {
        registers.floats[floats++] = bits;
      } else if (!isFloating(argument->type) && integers < cpu::kIntegerRegisters) {
        registers.integers[integers++] = bits;
      } else {
        stack.push_back(bits);
      }
    }
    EXPECT_TRUE(jkilnEnterCompiled(&registers, entry, stack.data(), stack.size()));
    return static_cast<int64_t>(registers.integers[0]);
  }

  void checkRandomGraph(uint32_t seed, size_t variables, size_t statements) {
    const std::unique_ptr<Graph> graph = randomGraph(seed, variables, statements);
    simplifyControlFlow(*graph, facts);
    removeDeadCode(*graph, facts);
    const void* entry = place(compile(*graph));
    std::mt19937_64 random(seed);
    for (int round = 0; round < 3; ++round) {
      std::vector<Node*> arguments;
      for (const Type type : graph->parameterTypes) {
        const auto number = static_cast<int32_t>(random()) >> random() % 32;
        arguments.push_back(type == Type::Float    ? graph->floatConstant(static_cast<float>(number) / 8)
                            : type == Type::Double ? graph->doubleConstant(number / 8.0)
                                                   : graph->constant(type, number));
      }
      ASSERT_EQ(run(entry, arguments), interpret(*graph, facts, arguments)) << "seed " << seed;
    }
  }

  template <typename Integer>
  void checkDivisions(Type type) {
    constexpr Integer kLeast = std::numeric_limits<Integer>::min();
    constexpr Integer kMost = std::numeric_limits<Integer>::max();
    const std::vector<Integer> numbers = {
        kLeast, kLeast + 1, kLeast / 2 - 1, -1000,         -7,        -2,   2, 3, 7, 10,
        64,     641,        1'000'000'007,  kMost / 2 + 2, kMost - 1, kMost};
    for (const Op op : {Op::Div, Op::Rem}) {
      for (const Integer divisor : numbers) {
        Graph graph(testTarget(), FakeFacts::kMethod, kNotOsr);
        graph.parameterTypes = {type};
        Block* block = graph.newBlock(1);
        Node* parameter = block->append(graph.newNode(Op::Parameter, type));
        Node* result = block->append(graph.newNode(op, type, {parameter, graph.constant(type, divisor)}));
        block->append(graph.newNode(Op::Return, Type::Void, {result}));
        ASSERT_TRUE(reduceDivisions(graph, facts));
        const void* entry = place(compile(graph));
        for (const Integer dividend : numbers) {
          EXPECT_EQ(static_cast<Integer>(run(entry, std::array{graph.constant(type, dividend)})),
                    op == Op::Div ? dividend / divisor : dividend % divisor)
              << dividend << " by " << divisor;
        }
      }
    }
  }

  FakeFacts facts;

 private:
  std::unique_ptr<BackEnd> backEnd_ = createQuickBackEnd();
  std::unique_ptr<CodeCache> cache_ = CodeCache::create(size_t{16} << 20U).value();
};

TEST_F(QuickBackEnd, RandomGraphsThatFitInRegisters) {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    checkRandomGraph(seed, 4 + seed % 12, 20);
  }
}

TEST_F(QuickBackEnd, RandomGraphsThatSpill) {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    checkRandomGraph(seed, 20 + seed, 30);
  }
}

TEST_F(QuickBackEnd, AGraphWithALargeFrameAndThousandsOfBlocks) { checkRandomGraph(1, 100, 2000); }

TEST_F(QuickBackEnd, DividesByConstants) {
  checkDivisions<int32_t>(Type::Int);
  checkDivisions<int64_t>(Type::Long);
}

TEST_F(QuickBackEnd, LetsALoadStandInForItsNullCheck) {
  const std::unique_ptr<Graph> graph = parseGraph(facts, R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Compare != (v0, null) : bool
  v2 = Guard null-check (v1)
      at T.m@0 [v0] []
  v3 = Load .x (v0, 0) : int
  Return (v3)
)");
  graph->parameterTypes = {Type::Ref};
  EXPECT_EQ(compile(*graph).nullFaults.size(), 1U);
}

// Only the reference that outlives the call is a root, though both have been in the frame.
TEST_F(QuickBackEnd, ListsJustTheLiveReferencesAtACall) {
  const std::unique_ptr<Graph> graph = parseGraph(facts, R"(
b0:
  v0 = Parameter 0 : Point
  v1 = Parameter 1 : Point
  Call (T.m)
      after T.m@0 [] []
  Call (T.m, v0)
      after T.m@3 [] []
  Return (v1)
)");
  graph->parameterTypes = {Type::Ref, Type::Ref};
  const MachineCode code = compile(*graph);
  std::vector<size_t> counts;
  for (uint32_t offset = 0; offset < code.bytes.size(); ++offset) {
    const Safepoint* safepoint = code.safepoints.find(offset);
    if (safepoint == nullptr) continue;
    counts.push_back(code.safepoints.baseCount(*safepoint));
  }
  EXPECT_EQ(counts, (std::vector<size_t>{2, 1}));
}

}  // namespace
}  // namespace jkiln::jit
