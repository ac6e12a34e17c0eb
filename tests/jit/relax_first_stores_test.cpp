#include <fmt/core.h>

#include "tests/jit/ir_text.h"

namespace jkiln::jit {
namespace {

using RelaxFirstStores = PassTest;

std::string volatileStore(std::string_view before, std::string_view base = "v1") {
  return fmt::format(R"(
b0:
  v0 = Parameter 0 : Point!
  v1 = NewInstance (Point) : exact Point!
      at T.m@0 [v0] []
  {}
  Store .x volatile ({}, 0, 1)
  Return (v1)
)",
                     before, base);
}

TEST_F(RelaxFirstStores, TakesTheFenceFromAStoreIntoANewObject) {
  EXPECT_THAT(after({relaxFirstStores}, volatileStore("Store .next (v1, 0, v0)")),
              testing::HasSubstr("Store .x release"));
}

TEST_F(RelaxFirstStores, KeepsItOnceTheObjectIsShared) {
  const std::string text = volatileStore("Store .next (v0, 0, v1)");
  EXPECT_EQ(after({relaxFirstStores}, text), after({}, text));
}

TEST_F(RelaxFirstStores, KeepsItForAnotherObject) {
  const std::string text = volatileStore("Store .y (v1, 0, 2)", "v0");
  EXPECT_EQ(after({relaxFirstStores}, text), after({}, text));
}

}  // namespace
}  // namespace jkiln::jit
