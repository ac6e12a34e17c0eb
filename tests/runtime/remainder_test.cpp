#include "runtime/base/remainder.h"

#include <bit>
#include <limits>
#include <random>

#include <gtest/gtest.h>

namespace jkiln {
namespace {

void expectSameAsFmod(double dividend, double divisor) {
  const double expected = std::fmod(dividend, divisor);
  const double actual = floatingRemainder(dividend, divisor);
  if (std::isnan(expected) && std::isnan(actual)) return;
  EXPECT_EQ(std::bit_cast<uint64_t>(actual), std::bit_cast<uint64_t>(expected))
      << dividend << " % " << divisor;
}

TEST(FloatingRemainder, AgreesWithTheCLibraryAtTheEdges) {
  using Limits = std::numeric_limits<double>;
  const double values[] = {0,
                           0.1,
                           0.3,
                           1,
                           3,
                           0x1p53,
                           0x1p53 - 1,
                           Limits::denorm_min(),
                           Limits::min(),
                           Limits::max(),
                           Limits::max() / 3,
                           Limits::infinity(),
                           Limits::quiet_NaN()};
  for (const double dividend : values) {
    for (const double divisor : values) {
      expectSameAsFmod(dividend, divisor);
      expectSameAsFmod(-dividend, divisor);
      expectSameAsFmod(dividend, -divisor);
    }
  }
}

TEST(FloatingRemainder, AgreesWithItBesideEachMultiple) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    std::mt19937_64 random(seed);
    for (int turn = 0; turn < 1000; ++turn) {
      const auto divisor = std::bit_cast<double>(random());
      const double multiple = divisor * static_cast<double>(random() >> random() % 64);
      for (const double dividend : {multiple, std::nextafter(multiple, 0), multiple * 1.37}) {
        expectSameAsFmod(dividend, divisor);
      }
    }
  }
}

}  // namespace
}  // namespace jkiln
