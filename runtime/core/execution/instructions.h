#pragma once

#include "runtime/core/linking/linking.h"

// What an instruction needs before it can run, the same in every tier: resolution, and then the
// initialization that it triggers (JVMS 5.5). Each takes the instruction at `bci` in `from`.
namespace jkiln {

// For newarray and anewarray, the array class.
Throws<Class*> linkClassOperand(Thread& thread, const MethodBody& from, uint32_t bci);
Throws<Field*> linkField(Thread& thread, const MethodBody& from, uint32_t bci);
Throws<const CallLink*> linkCall(Thread& thread, const MethodBody& from, uint32_t bci);

// What Object.<init> does for an object whose class has a finalizer.
Throws<> registerFinalizer(Thread& thread, Ref object);

}  // namespace jkiln
