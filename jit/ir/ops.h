#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/abi/object_layout.h"

// The operations of the IR. Each comment gives (inputs) -> result, and names in backquotes the members of
// Node that the operation uses. A `class` or a `method` is an Int that holds the 32-bit address of a Class or
// Method.
namespace jkiln::jit {

enum class Op : uint8_t {
  // Constants are interned, and lie in no block.
  Constant,        // `immediate`: an integer sign-extended, a Bool as 0 or 1, a float's bits, or 0 for null.
  ClassConstant,   // -> class: classId()
  MethodConstant,  // -> method: methodId()
  ObjectConstant,  // -> Ref: objectId(), never null. It is loaded from the code's table wherever it is used.

  ExternalConstant,  // -> Int: externalAddress()

  Parameter,      // `immediate` indexes Graph::parameterTypes. In the entry block.
  CurrentThread,  // -> Long: the Thread*.
  StackPointer,   // -> Long: an address near the low end of this frame.
  Phi,            // One input for each predecessor, in their order. Phis come first in their block.

  // (a, b) -> the type of a. Integers wrap, and floats round to nearest with no contraction.
  Add,
  Sub,
  Mul,
  Div,  // Floats, or integers that neither divide by zero nor overflow. `guard`
  Rem,  // Integers, likewise. `guard`
  Min,  // As Math.min: signed, and of floats NaN wins and -0 is less than 0.
  Max,
  And,  // These three also take Bools.
  Or,
  Xor,
  MulHigh,      // Longs: the upper half of the signed product.
  UnsignedDiv,  // These three are only for LLVM. A divisor is not zero.
  UnsignedRem,
  UnsignedMulHigh,
  CompressBits,  // As Long.compress and expand. Only for LLVM, and where the processor has them.
  ExpandBits,
  CopySign,  // Floats: the magnitude of a with the sign of b.
  // (a, Int count) -> the type of a. Only the low 5 or 6 bits of the count matter.
  Shl,
  Shr,  // Keeps the sign.
  UShr,
  // (a) -> the type of a.
  Neg,
  Abs,  // The least integer stays as it is.
  Sqrt,
  Floor,
  Ceil,
  Rint,
  ReverseBytes,
  // (Int or Long) -> Int. Zero has 32 or 64 zeros.
  BitCount,
  LeadingZeros,
  TrailingZeros,
  Fma,  // (a, b, c) -> a * b + c, rounded once.

  // (a) -> the node's type.
  Convert,     // Between Int, Long, Float and Double as a Java cast does, so floats saturate and NaN is 0.
  ZeroExtend,  // Bool to Int, or Int to Long.
  Bitcast,     // Between Int and Float, or Long and Double.
  ToHalf,      // Float to the bits of a binary16, as a short, and back. Only for LLVM, likewise.
  FromHalf,
  Narrow,  // Int to Int: to the Byte, Char or Short of `access.storage` and back.

  Compare,       // (a, b) -> Bool: `condition`. References and Bools are only equal or not.
  Not,           // (Bool) -> Bool
  AddOverflows,  // (a, b) -> Bool: the signed result does not fit.
  SubOverflows,
  MulOverflows,
  Select,  // (Bool, if true, if false)

  // Vectors: see lanes.h.
  Lanes,  // laneOpOf()
  // (base, offset, ...). The base is an object or a Long. The offset is a Long, in bytes, or a vector of them
  // with
  // one for each lane. A last input, if there is one, is the mask of the lanes that are read or written.
  LoadLanes,   // The others are zero.
  StoreLanes,  // (base, offset, value)

  // These use `access`, which says how base and index make an address. The base is not null.
  Load,             // (base, index). `guard` is the range check of an element.
  Store,            // (base, index, value)
  CompareExchange,  // (base, index, expected, value) -> what was there. Strong. Int, Long or Reference.
  Exchange,         // (base, index, value) -> what was there.
  FetchAdd,         // (base, index, value) -> what was there. Int or Long.
  AddressOf,  // (base, index) -> Long. It is stale after the next safepoint, so it is only in quick code.
  Increment,  // (base, index): adds 1 to an Int of a profile. Not atomic, and only in quick code.
  Fence,      // `access.order`: Acquire, Release, or Volatile for a full one.
  Publish,    // (object): a store-store fence after a constructor. Needless if the object does not escape.
  KeepAlive,  // (object): no code, but the object is reachable until here.
  Consume,    // (value): no code, but the value is computed, and an object escapes.
  SpinWait,   // The processor's hint for a busy loop.
  // (Long) -> Ref: the new object at that address. No safepoint comes between the allocation and this. The
  // Opaque stores before it, which wrote the header, come before every use of the result, for all threads.
  MakeReference,

  // Safepoints, with `state` and `onThrow`. With OnThrow::Handler the call is the terminator of its block:
  // successor 0, where alone its result exists, is the normal one, and 1 starts with CaughtException. Neither
  // has another predecessor.
  Call,  // (method, arguments...): through Method::entry, which it loads. The back end adds the thread.
  CallRuntime,  // (arguments...): runtimeCall(). A Class*, Method* or Field* is a Long, both ways.
  CallLeaf,     // (arguments...): leaf(). No safepoint and no state.
  // (Long function, arguments...): a brief C function, likewise. A Ref, which may be null, and the Long after
  // it add up to one address. Only in LLVM's code.
  CallForeign,
  CaughtException,  // -> Ref: takes and clears Thread::exception.

  Guard,  // (Bool): goes on if it is true, and else deoptimizes to `state` for `reason`.

  // Terminators.
  Jump,
  Branch,       // (Bool): successor 0 if it is true, else 1.
  Switch,       // (Int): `cases`. Successor 0 is the default.
  Return,       // () or (value)
  Deoptimize,   // `state`, `reason`
  Unreachable,  // After a call that does not return.

  // Java's own operations, which lowering replaces. Their objects are not null. But for Invoke, those that
  // have
  // a `state` and an `onThrow` never have a handler.
  // (arguments...): a call that the inliner has yet to decide on, which `immediate` names to it. Its state
  // reexecutes, and it may have a handler as a Call does. If `access` names a field, it only boxes its
  // argument.
  Invoke,
  Refine,           // (Ref) -> the same, of which `refType` is known here. `guard`
  ClassOf,          // (object) -> class
  ArrayLength,      // (array) -> Int
  IsSubtype,        // (class, target class) -> Bool
  VirtualTarget,    // (class) -> method: row `immediate` of its vtable. `guard`
  InterfaceTarget,  // (class, interface that it implements) -> method: row `immediate`. `guard`
  JavaDiv,          // (a, b): idiv and ldiv. b is not zero. `guard`
  JavaRem,          // (a, b): irem and lrem, where b is not zero, and frem and drem. `guard`
  Compare3,         // (a, b) -> Int: -1, 0 or 1, and `immediate` if either is NaN.
  // Zeroed and safe to publish. The class is initialized, and need not be a constant. The state reexecutes.
  // With a `guard`, it is made together with that earlier one, which it follows.
  NewInstance,  // (class) -> Ref
  // (array class, length >= 0) -> Ref. A third input says how many primitive elements, from the first, the
  // code overwrites before anything reads them. Those need not be zeroed.
  NewArray,
  MonitorEnter,  // (object). The state is of what follows, and its newest lock is this one.
  MonitorExit,   // (object), which is the newest lock held. It cannot fail.
  // Between a vector and an object of the Vector API, which keeps its lanes in an array, in the field of
  // `access`.
  // Such an object has no identity. The state reexecutes.
  Box,         // (vector) -> Ref
  Unbox,       // (object of the right class) -> vector
  CheckStack,  // The prologue's check. The state is a Resume::MethodEntry.
  Poll,        // Follows the phis of each loop header. The state is the header's.
};

namespace trait {
// The result depends on the inputs alone: it may be merged with its like, or dropped.
inline constexpr uint16_t kPure = 1U << 0U;
// It may not run before the test that made it safe: see Node::guard.
inline constexpr uint16_t kDependent = 1U << 1U;
// It has a state, so every earlier store must have been made, and no later one.
inline constexpr uint16_t kHasState = 1U << 2U;
// Objects may move, and it may throw.
inline constexpr uint16_t kSafepoint = 1U << 3U;
// It may have to stay even if nothing uses it: see effects.h.
inline constexpr uint16_t kRequired = 1U << 4U;
inline constexpr uint16_t kTerminator = 1U << 5U;
inline constexpr uint16_t kCommutative = 1U << 6U;
inline constexpr uint16_t kConstant = 1U << 7U;
// No back end sees it.
inline constexpr uint16_t kJava = 1U << 8U;
}  // namespace trait

struct OpInfo {
  static constexpr int8_t kAnyCount = -1;

  Op op;
  std::string_view name;
  int8_t inputCount;
  uint16_t traits;
};

const OpInfo& infoOf(Op op);

}  // namespace jkiln::jit
