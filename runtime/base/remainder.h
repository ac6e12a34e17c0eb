#pragma once

#include <cmath>
#include <cstdint>

namespace jkiln {

// Java's % of floating-point numbers, which is C's fmod. The C library may take a step for each bit of the
// quotient.
inline double floatingRemainder(double dividend, double divisor) {
  const double magnitude = std::abs(dividend);
  const double modulus = std::abs(divisor);
  if (magnitude < modulus) return dividend;
  const double quotient = magnitude / modulus;
  if (!(quotient < 0x1p53)) return std::fmod(dividend, divisor);
  // The rounded quotient is right or one too large. Either way the rest is a multiple of the modulus's last
  // place and no larger than the modulus, so it is exact.
  const double rest = std::fma(-static_cast<double>(static_cast<int64_t>(quotient)), modulus, magnitude);
  return std::copysign(rest < 0 ? rest + modulus : rest, dividend);
}

}  // namespace jkiln
