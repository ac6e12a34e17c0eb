#pragma once

#include <array>
#include <span>

#include "runtime/core/loading/known_loading.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/model/slot.h"
#include "runtime/threads/thread.h"

// Calls from C++ to Java. There is one Slot for each argument, the receiver first; a long takes no more than
// an int. No exception may be pending.
namespace jkiln {

// Calls exactly `method`, in whichever tier has it. The holder of a static method is already initialized.
Throws<Slot> callMethod(Thread& thread, Method* method, std::span<const Slot> arguments);
// Selects by the first argument, and throws if that is null.
Throws<Slot> callVirtual(Thread& thread, Method* resolved, std::span<const Slot> arguments);

// These take primitives, Handles and Locals, which they read after the lookup that may collect.
template <typename... Args>
Throws<Slot> call(Thread& thread, const KnownMethod& known, const Args&... arguments) {
  static_assert(!(std::same_as<Args, Ref> || ...));
  Method* method = TRY(known.get(thread));
  const std::array<Slot, sizeof...(Args)> slots = {Slot(arguments)...};
  return method->isStatic() ? callMethod(thread, method, slots) : callVirtual(thread, method, slots);
}

// `new`, followed by the constructor.
template <typename... Args>
Throws<Ref> construct(Thread& thread, const KnownMethod& constructor, const Args&... arguments) {
  Method* method = TRY(constructor.get(thread));
  const Local object(thread, TRY(allocateInstance(thread, method->holder)));
  TRY(call(thread, constructor, object, arguments...));
  return object.get();
}

}  // namespace jkiln
