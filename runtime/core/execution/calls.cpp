#include "runtime/core/execution/calls.h"

#include "runtime/code/frames.h"
#include "runtime/code/tiers.h"
#include "runtime/core/execution/adapters.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/model/argument_types.h"

namespace jkiln {

namespace {

Throws<Slot> enter(Thread& thread, Method* method, std::span<const Slot> arguments) {
  const std::span<const classfile::Type> types = argumentTypesOf(method);
  JKILN_CHECK(types.size() == arguments.size());
  if (const void* entry = compiledEntryFor(thread, *method))
    return callCompiledFromCpp(thread, method, entry, types, arguments.data());
  Slot* locals = freeSlots(thread);
  Slot* next = locals;
  for (size_t index = 0; index < types.size(); ++index) {
    *next = arguments[index];
    next += classfile::slotCount(types[index]);
  }
  return tiers().interpreter->run(thread, method, locals);
}

}  // namespace

Throws<Slot> callMethod(Thread& thread, Method* method, std::span<const Slot> arguments) {
  JKILN_ASSERT(thread.exception == nullptr);
  ++thread.javaCallDepth;
  const Throws<Slot> result = enter(thread, method, arguments);
  --thread.javaCallDepth;
  return result;
}

Throws<Slot> callVirtual(Thread& thread, Method* resolved, std::span<const Slot> arguments) {
  if (arguments[0].object == nullptr) return throwNullPointer(thread);
  return callMethod(thread, selectMethod(arguments[0].object->klass(), resolved), arguments);
}

}  // namespace jkiln
