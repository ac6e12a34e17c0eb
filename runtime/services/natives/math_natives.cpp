// The methods of java.lang.Math that the VM makes native.

#include "runtime/abi/elementary_functions.h"
#include "runtime/abi/half_floats.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

double callPower(Thread& /*thread*/, double base, double exponent) {
  return callElementaryFunction(0, base, exponent);
}

template <int32_t kFunction>
double callUnary(Thread& /*thread*/, double value) {
  return callElementaryFunction(kFunction, value, 0);
}

constexpr std::string_view kMath = "java/lang/Math";

template <int32_t kFunction>
constexpr NativeEntry kUnary = native<callUnary<kFunction>>(kMath, kElementaryFunctions[kFunction]);

constexpr std::array kNatives = {
    native<callPower>(kMath, kElementaryFunctions[0]), kUnary<1>, kUnary<2>, kUnary<3>, kUnary<4>, kUnary<5>};
static_assert(kNatives.size() == kElementaryFunctions.size());
const NativeTable table(kNatives);

int16_t floatToFloat16(Thread& /*thread*/, float value) { return static_cast<int16_t>(toHalf(value)); }

float float16ToFloat(Thread& /*thread*/, int16_t bits) { return fromHalf(bits); }

constexpr std::array kHalfNatives = {native<floatToFloat16>("java/lang/Float", "floatToFloat16"),
                                     native<float16ToFloat>("java/lang/Float", "float16ToFloat")};
const NativeTable halfTable(kHalfNatives);

}  // namespace

}  // namespace jkiln
