#include "tests/jit/ir_text.h"

namespace jkiln::jit {
namespace {

using ShareExits = PassTest;

constexpr std::string_view kThreeGuards = R"(
b0:
  v0 = Parameter 0 : exact [I!
  v1 = Parameter 1 : int
  v2 = Compare != (v1, 0) : bool
  v3 = Guard zero-divisor (v2)
      at T.m@2 [v0, v1] []
  v4 = ArrayLength (v0) : int
  v5 = Compare u< (v1, v4) : bool
  v6 = Guard range-check (v5)
      at T.m@9 [v0, v1] []
  Store int[] (v0, v1, 7) after v6
  v7 = Compare != (v1, 5) : bool
  v8 = Guard unreached (v7)
      at T.m@14 [v0, v1] []
  Return
)";

TEST_F(ShareExits, GoesBackNoFurtherThanASideEffect) {
  EXPECT_EQ(after({shareExits}, kThreeGuards), R"(
b0:
  v0 = Parameter 0 : exact [I!
  v1 = Parameter 1 : int
  v2 = Compare != (v1, 0) : bool
  v3 = Guard shared-exit (v2)
      at T.m@2 [v0, v1] []
  v4 = ArrayLength (v0) : int
  v5 = Compare u< (v1, v4) : bool
  v6 = Guard shared-exit (v5)
      at T.m@2 [v0, v1] []
  Store int[] (v0, v1, 7) after v6
  v7 = Compare != (v1, 5) : bool
  v8 = Guard unreached (v7)
      at T.m@14 [v0, v1] []
  Return
)");
}

TEST_F(ShareExits, KeepsApartAnExitThatWasTaken) {
  facts.failures = {DeoptReason::SharedExit};
  EXPECT_EQ(after({shareExits}, kThreeGuards), after({}, kThreeGuards));
}

}  // namespace
}  // namespace jkiln::jit
