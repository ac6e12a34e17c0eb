#include "runtime/services/foreign/upcall_stubs.h"

#include <bit>
#include <vector>

#include <gtest/gtest.h>

namespace jkiln {
namespace {

struct Pair {
  double first;
  double second;
};

// More integers than any CPU has registers for.
using Function = Pair (*)(int64_t, double, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t,
                          int64_t, double);
constexpr size_t kIntegerCount = 9;

// Gives the digits of its integers, and the difference of its doubles and its own number.
class Digits final : public UpcallStubs::Target {
 public:
  explicit Digits(double own) : own_(own) {}

  void run(CRegisters& registers, const uint64_t* stack) const override {
    const std::span<const uint32_t> places = cpu::cArgumentRegisters();
    uint64_t digits = 0;
    for (size_t index = 0; index < kIntegerCount; ++index) {
      digits = digits * 10 + (index < places.size() ? registers.integers[places[index]] : *stack++);
    }
    const double difference =
        std::bit_cast<double>(registers.floats[0]) - std::bit_cast<double>(registers.floats[1]);
    registers.floats[0] = std::bit_cast<uint64_t>(static_cast<double>(digits));
    registers.floats[1] = std::bit_cast<uint64_t>(difference - own_);
  }

 private:
  double own_;
};

[[clang::no_sanitize("function")]] Pair call(uintptr_t function) {
  return reinterpret_cast<Function>(function)(1, 10.5, 2, 3, 4, 5, 6, 7, 8, 9, 0.25);
}

TEST(UpcallStubs, EachLeadsToItsOwnTargetWithAllArguments) {
  constexpr int kMoreThanABlock = 5000;
  UpcallStubs stubs;
  std::vector<uintptr_t> functions(kMoreThanABlock);
  for (int index = 0; index < kMoreThanABlock; ++index) {
    functions[index] = stubs.add(std::make_unique<Digits>(index));
  }
  for (int index = 0; index < kMoreThanABlock; ++index) {
    const Pair result = call(functions[index]);
    ASSERT_EQ(result.first, 123456789);
    ASSERT_EQ(result.second, 10.25 - index);
    ASSERT_TRUE(stubs.remove(functions[index]));
  }
}

TEST(UpcallStubs, ARemovedOneServesAgain) {
  UpcallStubs stubs;
  const uintptr_t function = stubs.add(std::make_unique<Digits>(0));
  EXPECT_TRUE(stubs.remove(function));
  EXPECT_FALSE(stubs.remove(function));
  EXPECT_EQ(stubs.add(std::make_unique<Digits>(10)), function);
  EXPECT_EQ(call(function).second, 0.25);
  EXPECT_TRUE(stubs.remove(function));
}

}  // namespace
}  // namespace jkiln
