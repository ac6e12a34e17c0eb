#include "jit/leaves/math.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <string>

#include "runtime/services/jni/libraries.h"

namespace jkiln::jit::leaf {
namespace {

// None of them uses its JNIEnv or its class.
using Function = double (*)(void* environment, void* klass, double first, double second);

constexpr std::string_view kNames[] = {"sin",  "cos",   "tan",   "asin",  "acos",
                                       "atan", "atan2", "log",   "log10", "sinh",
                                       "cosh", "tanh",  "expm1", "log1p", "IEEEremainder"};

std::array<std::atomic<Function>, std::size(kNames)> functions;

Function functionAt(size_t number) {
  Function function = functions[number].load(std::memory_order_relaxed);
  // Stored code may be the first to ask.
  if (function == nullptr) [[unlikely]] {
    const std::string symbol = "Java_java_lang_StrictMath_" + std::string(kNames[number]);
    functions[number] = function = reinterpret_cast<Function>(dlsym(javaLibrary(), symbol.c_str()));
  }
  return function;
}

}  // namespace

int32_t findStrictFunction(std::string_view name) {
  const auto number = static_cast<size_t>(std::ranges::find(kNames, name) - kNames);
  return number != functions.size() && functionAt(number) != nullptr ? static_cast<int32_t>(number) : -1;
}

double callStrictFunction(int32_t function, double first, double second) {
  return functionAt(function)(nullptr, nullptr, first, second);
}

}  // namespace jkiln::jit::leaf
