#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "jit/ir/ir.h"
#include "jit/passes/passes.h"
#include "tests/jit/fake_facts.h"

namespace jkiln::jit {

// Reads what printGraph writes. A block's frequency is 1 unless it is given. Its predecessors are in the
// order in which the text has their edges.
std::unique_ptr<Graph> parseGraph(FakeFacts& facts, std::string_view text);

class PassTest : public testing::Test {
 protected:
  // The text of the graph after the passes and a clean-up, less what parseGraph can do without. Each pass
  // must leave a valid graph.
  std::string after(std::initializer_list<Pass*> passes, std::string_view text);

  FakeFacts facts;
};

}  // namespace jkiln::jit
