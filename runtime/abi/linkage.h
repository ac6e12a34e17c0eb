#pragma once

#include <cstdint>

// What compiled code knows of classes, methods and calls.

namespace jkiln {

// JVMS 5.5. Initialized means finished.
enum class ClassState : uint8_t { Loaded, Linked, Initializing, Failed, Initialized };

// Of a method that is in no dispatch table.
inline constexpr uint32_t kNoDispatchIndex = UINT32_MAX;

// A local variable or an operand, in an interpreted frame.
inline constexpr int32_t kSlotBytes = 8;

// A Class* or a Method* in the VM's tables is a 32-bit address.
inline constexpr uint8_t kLowPointerShift = 2;

// What happens when a method is called.
enum class MethodKind : uint8_t {
  Bytecode,
  Native,
  // A call throws. Besides declared abstract methods, these fill the rows of dispatch tables for which
  // selection fails (JVMS 5.4.6), so that no tier tests for a missing row.
  Abstract,
  ConflictingDefaults,
  Inaccessible,
  // One Method for each shape of call to MethodHandle's primitives. It passes the call on, with no frame.
  InvokeBasic,
  LinkToStatic,
  LinkToSpecial,
  LinkToVirtual,
  LinkToInterface,
};

enum class Dispatch : uint8_t {
  Direct,     // Call `method`, after a null check unless it is static.
  Virtual,    // Call row `index` of the receiver's vtable.
  Interface,  // Call row `index` of the receiver's methods for the holder of `method`.
};

// The way from a handle to the method that invokeBasic calls: handle.form.vmentry.vmtarget.
struct MethodHandleOffsets {
  uint32_t form;      // In a MethodHandle: its LambdaForm.
  uint32_t vmentry;   // In a LambdaForm: a MemberName.
  uint32_t vmtarget;  // In a MemberName: the 32-bit address of its Method, or of its Field.
};

}  // namespace jkiln
