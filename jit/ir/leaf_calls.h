#pragma once

#include <cstdint>
#include <string_view>

#include "classfile/descriptor.h"
#include "jit/ir/effects.h"

// The plain C functions that compiled code calls. None reaches a safepoint, throws or keeps a reference.
namespace jkiln::jit {

// The Thread*, where a row takes it, is added by the back end and is no input of the call. A reference is a
// full address and is not null. A `class` is the 32-bit address of a Class, a boolean is an int that is 0 or
// 1, and an index counts elements. Bounds have been checked, unless a comment says otherwise.
enum class Leaf : uint8_t {
  FloatRemainder,      // (float, float) -> float
  DoubleRemainder,     // (double, double) -> double
  StrictFunction,      // (int function, double, double) -> double: see jit/leaves/math.h.
  ElementaryFunction,  // The same: see elementary_functions.h.
  ToHalf,              // (float) -> short: see half_floats.h.
  FromHalf,            // (short) -> float
  IsSubtype,           // (class, target class) -> boolean
  SelectMethod,        // (class, resolved method) -> method
  TryEnterMonitor,     // (object) -> boolean: false if the thread would have to wait.
  ExitMonitor,         // (object) -> boolean: false if the thread is not the owner.
  IdentityHash,        // (object) -> int
  RecordType,          // (the 32-bit address of a TypeProfile, class)
  ClassModifiers,      // (class) -> int: as Class.getModifiers.
  HasAgents,           // () -> boolean
  ObjectBytes,         // (object) -> long
  Pin,                 // (): Continuation.pin.
  TryUnpin,            // () -> boolean: Continuation.unpin. False if that must throw.
  CaptureState,        // (long address or 0): stores errno.
  MonotonicNanos,      // () -> long
  WallClockMillis,     // () -> long

  // (source, index, target, index, length). The ranges may overlap, and no element is torn.
  MoveBytes,
  MoveShorts,
  MoveInts,
  MoveLongs,
  MoveReferences,  // Marks cards, and checks no types.
  // The same arguments -> boolean: System.arraycopy of any two objects, with all its checks. False if that
  // must throw; it is then harmless to run it again.
  TryCopyArray,
  // (source, target): the fields or elements of an object, into a new one of the same class and length.
  CopyContents,
  KeepAsNew,  // (object): see bulk_access.h.
  // The steps of DualPivotQuicksort, on an array of ints, longs, floats or doubles.
  SortFew,    // (array, its JavaType, low, high)
  Partition,  // (array, its JavaType, low, high, int[2] for the result, the pivots' two indices)

  // (base or null, long offset, base or null, long offset, long bytes) -> long: the first byte that differs,
  // or -1.
  Mismatch,
  CopyMemory,  // The same arguments, as in Unsafe.
  SetMemory,   // (base or null, long offset, long bytes, byte)

  // (byte[], byte[]) -> int: as String.compareTo of Latin-1 text, and of UTF-16.
  CompareBytes,
  CompareChars,
  CompareBytesToChars,  // The first is Latin-1, and the second UTF-16.
  // (byte[], index, length) -> boolean
  HasNegatives,
  CountPositives,
  HashUnsignedBytes,
  HashBytes,
  HashChars,
  HashShorts,
  HashInts,
  // (byte[], index, end, byte) -> index or -1, and the same with a char in two bytes.
  IndexOfByte,
  IndexOfChar,
  // (byte[], length, byte[] pattern, length > 0, index) -> index or -1, in Latin-1, in UTF-16, and for a
  // Latin-1 pattern in UTF-16.
  IndexOfBytes,
  IndexOfChars,
  IndexOfBytesInChars,
  // (byte[], index, char[] or byte[], index, length)
  Inflate,
  // (char[] or byte[], index, byte[], index, length, limit) -> how many chars were at most `limit`, and
  // copied before the first that was not.
  Compress,

  // (byte[], index, end, byte[], index, is for URLs). For whole groups of three bytes.
  EncodeBase64,
  // The same arguments -> how many bytes it wrote: those of the whole groups of four digits, while there is
  // room.
  DecodeBase64,

  // The methods of BigInteger with these names, on arrays that are long enough.
  MultiplyToLen,       // (x, length, y, length, z)
  MulAdd,              // (out, in, offset, length, k) -> carry
  MontgomeryMultiply,  // (a, b, n, even length, long inverse, product)

  // (checksum, base or null, long offset, length) -> checksum. That of CRC-32C is its register, not inverted.
  Crc32,
  Adler32,
  Crc32c,
  Crc32OfByte,  // (checksum, byte) -> checksum
  // (state, byte[], index): takes in one block.
  Md5Block,
  Sha1Block,
  Sha256Block,
  Sha512Block,

  // (AESCrypt's round keys, byte[], index, byte[], index), for one block.
  AesEncrypt,
  AesDecrypt,
  // (round keys, byte[] chain or counter, byte[], index, byte[], index, length), for whole blocks.
  AesEncryptChained,
  AesDecryptChained,
  AesEncryptEach,  // These two have null for the second argument.
  AesDecryptEach,
  AesCounterMode,
  GhashBlocks,     // (byte[], index, blocks, long[] state, long[] subkey)
  ChaChaBlocks,    // (int[] state, byte[] stream), of which it fills kChaChaBytes.
  Poly1305Blocks,  // (byte[], index, length, long[] accumulator, long[] r)
};

inline constexpr int32_t kAesBlockBytes = 16;
inline constexpr int32_t kChaChaBytes = 512;

struct LeafInfo {
  Leaf leaf;
  std::string_view name;
  // As a method's descriptor, with L for any reference, and T for the Thread*, which comes first.
  std::string_view signature;
  Effects effects;

  bool takesThread() const { return signature[1] == 'T'; }
  classfile::Type result() const { return classfile::typeOf(signature.back()); }
};

const LeafInfo& infoOf(Leaf leaf);

}  // namespace jkiln::jit
