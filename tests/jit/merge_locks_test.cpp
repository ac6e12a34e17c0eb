#include <fmt/core.h>

#include "tests/jit/ir_text.h"

namespace jkiln::jit {
namespace {

using MergeLocks = PassTest;

std::string twoRegions(std::string_view between, std::string_view secondObject) {
  return fmt::format(R"(
b0:
  v0 = Parameter 0 : exact [I!
  v1 = Parameter 1 : exact [I!
  v2 = Parameter 2 : int
  v3 = Compare != (v2, 0) : bool
  MonitorEnter (v0)
      at T.m@2 [] []
  MonitorExit (v0)
  {0}
  MonitorEnter ({1})
      at T.m@9 [] []
  MonitorExit ({1})
  Return
)",
                     between, secondObject);
}

constexpr std::string_view kStore = "Store int[] (v0, 0, 7)";

TEST_F(MergeLocks, TakesInWhatLiesBetween) {
  EXPECT_EQ(after({mergeLocks}, twoRegions(kStore, "v0")), R"(
b0:
  v0 = Parameter 0 : exact [I!
  MonitorEnter (v0)
      at T.m@2 [] []
  Store int[] (v0, 0, 7)
  MonitorExit (v0)
  Return
)");
}

TEST_F(MergeLocks, LeavesOtherObjectsAndWaysOutAlone) {
  for (const std::string& text :
       {twoRegions(kStore, "v1"), twoRegions("v4 = Guard unreached (v3)\n      at T.m@5 [] []", "v0")}) {
    EXPECT_EQ(after({mergeLocks}, text), after({}, text));
  }
}

}  // namespace
}  // namespace jkiln::jit
