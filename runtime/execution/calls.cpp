#include "runtime/execution/calls.h"

#include "runtime/execution/adapters.h"
#include "runtime/execution/exceptions.h"
#include "runtime/execution/tiers.h"
#include "runtime/linking/linking.h"

namespace jkiln {
namespace {
Tiers installedTiers;
}

void startExecution(Tiers tiers, const StressOptions& deoptimizationStress) {
  installedTiers = tiers;
  configureDeoptimizationStress(deoptimizationStress);
}

const Tiers& tiers() { return installedTiers; }

Throws<Slot> callMethod(Thread& thread, Method* method, std::span<const Slot> arguments) {
  JKILN_ASSERT(thread.exception == nullptr);
  const std::span<const classfile::Type> types = argumentTypesOf(method);
  JKILN_CHECK(types.size() == arguments.size());
  Slot* locals = freeSlots(thread);
  Slot* next = locals;
  for (size_t index = 0; index < types.size(); ++index) {
    *next = arguments[index];
    next += classfile::slotCount(types[index]);
  }
  ++thread.upcallDepth;
  const Throws<Slot> result = installedTiers.interpreter->run(thread, method, locals);
  --thread.upcallDepth;
  return result;
}

Throws<Slot> callVirtual(Thread& thread, Method* resolved, std::span<const Slot> arguments) {
  if (arguments[0].object == nullptr) return throwNullPointer(thread);
  return callMethod(thread, selectMethod(arguments[0].object->klass(), resolved), arguments);
}

}  // namespace jkiln
