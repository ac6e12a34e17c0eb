#pragma once

#include <expected>
#include <memory>
#include <string>

#include "jit/ir/back_end.h"

namespace jkiln::jit {

// It refuses a graph whose Target does not run quick code: on x86-64 that takes level v3, with AVX2, BMI2 and
// FMA.
std::unique_ptr<BackEnd> createQuickBackEnd();

}  // namespace jkiln::jit
