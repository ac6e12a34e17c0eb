#include "jit/cache/externals.h"

#include <cmath>
#include <cstring>

#include "jit/ir/externals.h"
#include "jit/leaves/addresses.h"
#include "runtime/core/execution/stubs.h"
#include "runtime/heap/barrier.h"

namespace jkiln::jit {
namespace {

template <typename Function>
uintptr_t addressOf(Function* function) {
  return reinterpret_cast<uintptr_t>(function);
}

}  // namespace

uintptr_t addressOfExternal(std::string_view name) {
  if (name == kRuntimeEntryName) return addressOf(jkilnRuntimeEntry);
  if (name == kPreservingEntryName) return addressOf(cpu::preservingEntry());
  if (name == nameOf(ExternalAddress::CardTableBias)) return cardTableBias;
  if (const uintptr_t leaf = addressOfLeaf(name)) return leaf;
  // What a back end calls on a CPU that lacks the instruction.
  if (name == "floor") return addressOf<double(double)>(floor);
  if (name == "ceil") return addressOf<double(double)>(ceil);
  if (name == "rint") return addressOf<double(double)>(rint);
  if (name == "fma") return addressOf<double(double, double, double)>(fma);
  if (name == "floorf") return addressOf(floorf);
  if (name == "ceilf") return addressOf(ceilf);
  if (name == "rintf") return addressOf(rintf);
  if (name == "fmaf") return addressOf(fmaf);
  return 0;
}

}  // namespace jkiln::jit
