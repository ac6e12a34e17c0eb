#pragma once

#include <cstdint>

// What compiled code may ask of the runtime at a safepoint. It calls jkilnRuntimeEntry as it would a method,
// with a RuntimeCall in place of the Method*. Arguments and results are integers, addresses or references.
namespace jkiln {

enum class RuntimeCall : uint8_t {
  // () The state's reason is recorded at its innermost frame, and the code is retired. Does not return.
  Deoptimize,
  // () After a failed compare with Thread::stackLimit. The second may throw StackOverflowError, and its state
  // is a Resume::MethodEntry.
  Poll,
  CheckStack,
  // () A count of profiling code has reached MethodProfile::nextCallReport or nextLoopReport. The states are
  // those of CheckStack and of the loop's Poll. The frame deoptimizes if the loop has better code to go to.
  ReportCalls,
  ReportLoops,

  NewInstance,     // (Class*) -> object
  NewArray,        // (array Class*, int length) -> object
  NewArrayToFill,  // (array Class*, long: the length, and above it how many elements need no zeroing) ->
                   // object
  NewMultiArray,   // (array Class*, int[] lengths) -> object
  ArrayClassOf,    // (Class*) -> Class*
  Initialize,      // (Class*)
  // (object), not null. It has happened when the call returns, so its state is that of the next instruction.
  EnterMonitor,
  RegisterFinalizer,  // (object), whose class has one. Its state, too, is of what follows.

  // These do not return.
  Throw,                     // (throwable), not null: passes on one that was thrown before.
  ThrowAnew,                 // The same for athrow, in code that lets a debugger know.
  ThrowNullPointer,          // ()
  ThrowIndexOutOfBounds,     // (int index, int length)
  ThrowDivisionByZero,       // ()
  ThrowClassCast,            // (object, Class*)
  ThrowArrayStore,           // (object)
  ThrowIllegalMonitorState,  // ()

  // These give back an exception of the class that they are told, and throw any other. Nothing else comes of
  // them.
  CatchThrow,  // (Class*, int: one of the calls above, its arguments) -> throwable
  CatchCall,   // (Class*, a static Method* that is sure to throw, its integer arguments) -> throwable

  // For an instruction that was compiled before it was resolved. They find it as the innermost frame of the
  // call's state, a Resume::Reexecute. Code that keeps calling them is retired, to be compiled again.
  ResolveClass,     // () -> Class*: for `new` initialized, for anewarray the array class.
  ResolveField,     // () -> Field*, with the holder of a static one initialized.
  ResolveCall,      // (receiver, or null) -> the Method* to call, after all checks and initialization.
  ResolveAppendix,  // () -> object, or null if the call has none. A callee ignores a surplus last argument.
  ResolveConstant,  // () -> the bits of a primitive, or an object.
};

constexpr bool allocates(RuntimeCall call) {
  return call >= RuntimeCall::NewInstance && call <= RuntimeCall::NewArrayToFill;
}

}  // namespace jkiln
