#pragma once

#include <cstddef>
#include <cstdint>

// The layout of objects, for every tier.

namespace jkiln {

inline constexpr uint32_t kClassOffset = 0;
inline constexpr uint32_t kStatusOffset = 4;
inline constexpr uint32_t kHeaderBytes = 8;
inline constexpr uint32_t kArrayLengthOffset = 8;
inline constexpr uint32_t kArrayDataOffset = 16;
inline constexpr uint32_t kLeastObjectBytes = kHeaderBytes;
// A new object of up to this size is young, or has its cards dirty.
inline constexpr size_t kLargestAlwaysYoungBytes = size_t{512} * 1024;

// A java.lang.Class object starts with the 32-bit address of the Class that it mirrors.
inline constexpr uint32_t kMirroredClassOffset = kHeaderBytes;

// A reference as the heap holds it. Frames, handles and other roots hold full addresses.
enum class Narrow : uint32_t { Null = 0 };

// The status word of the header. Its two low bits say what the others hold; all zero is unlocked and
// unhashed.
namespace status {
inline constexpr uint32_t kTagMask = 3;
inline constexpr uint32_t kThinLock = 1;  // Bits 8-31: the owner's id. Bits 2-7: entries beyond the first.
inline constexpr uint32_t kMonitor = 2;   // Bits 2-31: the monitor's index.
inline constexpr uint32_t kHashed = 3;    // Bits 2-31: the identity hash.
inline constexpr unsigned kPayloadShift = 2;
inline constexpr unsigned kOwnerShift = 8;
}  // namespace status

// What the collector needs to know of an object's class.
enum class Shape : uint8_t {
  Instance,
  Mirror,  // A java.lang.Class: the statics of the class that it mirrors follow its own fields.
  SoftReference,
  WeakReference,
  FinalReference,
  PhantomReference,
  ReferenceArray,
  PrimitiveArray,
  Primitive,  // int.class and its kin, which have no instances.
};

// A buffer is zeroed as it is handed out, and is then still in the first-level cache when it is filled.
inline constexpr size_t kAllocationBufferBytes = size_t{16} * 1024;

}  // namespace jkiln
