#include "jit/leaves/math.h"

#include <dlfcn.h>

#include <array>
#include <string>

namespace jkiln::jit::leaf {
namespace {

// None of them uses its JNIEnv or its class.
using Function = double (*)(void* environment, void* klass, double first, double second);

constexpr std::string_view kNames[] = {"sin",  "cos",   "tan",   "asin",  "acos",
                                       "atan", "atan2", "log",   "log10", "sinh",
                                       "cosh", "tanh",  "expm1", "log1p", "IEEEremainder"};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): filled once, as a linker would.
std::array<Function, std::size(kNames)> functions;

}  // namespace

std::vector<std::string> bindStrictFunctions(void* javaLibrary) {
  std::vector<std::string> names(functions.size());
  for (size_t number = 0; number < functions.size(); ++number) {
    const std::string symbol = "Java_java_lang_StrictMath_" + std::string(kNames[number]);
    functions[number] = reinterpret_cast<Function>(dlsym(javaLibrary, symbol.c_str()));
    if (functions[number] != nullptr) names[number] = kNames[number];
  }
  return names;
}

double callStrictFunction(int32_t function, double first, double second) {
  return functions[function](nullptr, nullptr, first, second);
}

}  // namespace jkiln::jit::leaf
