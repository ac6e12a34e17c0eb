#pragma once

#include "tools/lab/run_log.h"

// Whether compiling was worth it. These are estimates: samples give the time in each piece of code, and the
// cost model how much longer the code before it would have taken.
namespace jkiln::lab {

// Unclear: one sample more or less would change the verdict. Restored code cost no compiling, and is never
// judged.
enum class Payback : uint8_t { Paid, Unclear, Wasted };
std::string_view nameOf(Payback payback);

double savedMillis(const Compilation& compilation);
Payback paybackOf(const Compilation& compilation);
// Of all its compilations together. Unclear if it has none.
Payback paybackOf(const MethodLog& method);
size_t countWasted(const RunLog& log);

// What the best tier would have saved beyond its cost, for a method that never reached it. Otherwise 0.
double missedMillis(const RunLog& log, const MethodLog& method);

// The run's own compile times, for methods that it did not compile.
jit::CostModel costsOf(const RunLog& log);
jit::MethodSize sizeOf(const MethodLog& method);

}  // namespace jkiln::lab
