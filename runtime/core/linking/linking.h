#pragma once

#include <optional>

#include "runtime/base/throws.h"
#include "runtime/model/class.h"
#include "runtime/model/method_body.h"
#include "runtime/model/slot.h"

// Linking, resolution and initialization (JVMS 5.4 and 5.5), as every tier uses them. Resolution is cached,
// failures too, so asking again is cheap. It never initializes a class.
namespace jkiln {

// Verifies the class and its supertypes, and inlines subroutines.
Throws<> linkClass(Thread& thread, Class* klass);

// Links and initializes. It also returns for the thread that is initializing the class, which is then not yet
// isInitialized().
Throws<> initializeSlowly(Thread& thread, Class* klass);
inline Throws<> initialize(Thread& thread, Class* klass) {
  return klass->isInitialized() ? Throws<>() : initializeSlowly(thread, klass);
}

// A linked invoke instruction. Immutable.
struct CallLink {
  LowPointer<Method> method;
  uint32_t index = 0;
  // If not null, the receiver must be of this type: see throwBadReceiver.
  LowPointer<Class> receiverType;
  Dispatch dispatch = Dispatch::Direct;
  bool hasReceiver = false;    // The instruction has one, and throws if it is null.
  bool isSpecial = false;      // The instruction is invokespecial.
  uint16_t argumentSlots = 0;  // On the operand stack, so without the appendix.
  // For invokedynamic and signature-polymorphic calls: a root whose object is passed as a last argument.
  Object* const* appendix = nullptr;

  // `receiver` has passed the test of receiverType.
  Method* select(const Class* receiver) const {
    if (dispatch == Dispatch::Direct) return method;
    if (dispatch == Dispatch::Virtual) return receiver->vtable()[index];
    return receiver->secondaryRow(method->holder).methods.get()[index];
  }
};

Throws<Class*> resolveClass(Thread& thread, const RuntimePool& from, uint32_t poolIndex);
// The operand of `new`: resolved, found fit to instantiate, and initialized.
Throws<Class*> resolveNew(Thread& thread, const RuntimePool& from, uint32_t poolIndex);
// These three take the instruction at `bci` in `from`, and make the checks that its opcode demands.
Throws<Field*> resolveField(Thread& thread, const MethodBody& from, uint32_t bci);
Throws<const CallLink*> resolveCall(Thread& thread, const MethodBody& from, uint32_t bci);
// The operand of ldc, as a slot that lives as long as the class. If it holds a reference it is a root.
Throws<const Slot*> resolveConstant(Thread& thread, const RuntimePool& from, uint32_t poolIndex);

// The same for the compiler, in any thread state: null if the answer would need a class to be loaded, Java
// code to run or an exception to be thrown. A method's holder may not be linked yet, nor its code verified.
Class* peekClass(const RuntimePool& from, uint32_t poolIndex);
Field* peekField(const MethodBody& from, uint32_t bci);
const CallLink* peekCall(const MethodBody& from, uint32_t bci);
const Slot* peekConstant(const RuntimePool& from, uint32_t poolIndex);

// Resolves all that the class's instructions name, as far as those four can.
void resolveAhead(const Class& klass);

// JVMS 5.4.6: what a virtual or interface call of `resolved` reaches on an instance of `receiver`, a subtype
// of its holder.
Method* selectMethod(const Class* receiver, Method* resolved);

// For a receiver that is not of the link's receiverType.
Thrown throwBadReceiver(Thread& thread, const CallLink& link, Class* receiver);
// For a call that reached a method of kind Abstract, ConflictingDefaults or Inaccessible.
Thrown throwUncallable(Thread& thread, Method* method, Class* receiver);

// The method to which InvokeBasic or a LinkTo kind passes its call. The target takes the same arguments, but
// for a LinkTo's last. It cannot collect. Null if the receiver is null.
Method* methodHandleTarget(const Method* primitive, const Slot* arguments);

}  // namespace jkiln
