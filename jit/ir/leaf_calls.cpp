#include "jit/ir/leaf_calls.h"

#include <array>
#include <type_traits>

#include "jit/leaves/arrays.h"
#include "jit/leaves/big_numbers.h"
#include "jit/leaves/ciphers.h"
#include "jit/leaves/digests.h"
#include "jit/leaves/hashes.h"
#include "jit/leaves/math.h"
#include "jit/leaves/strings.h"
#include "runtime/abi/elementary_functions.h"
#include "runtime/base/os.h"
#include "runtime/base/remainder.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/mapped_faults.h"
#include "runtime/core/linking/linking.h"
#include "runtime/heap/bulk_access.h"
#include "runtime/library/class_object.h"

namespace jkiln::jit {
namespace {

// The result is exact, so it is a float again.
float floatRemainder(float dividend, float divisor) { return floatingRemainder(dividend, divisor); }

int32_t isSubtype(uint32_t klass, uint32_t target) {
  return LowPointer<Class>::fromAddress(klass)->isSubtypeOf(LowPointer<Class>::fromAddress(target));
}

uint32_t selectFor(uint32_t klass, uint32_t resolved) {
  Method* method = LowPointer<Method>::fromAddress(resolved);
  return LowPointer(selectMethod(LowPointer<Class>::fromAddress(klass), method)).address();
}

void recordType(uint32_t types, uint32_t klass) {
  LowPointer<TypeProfile>::fromAddress(types)->record(LowPointer<Class>::fromAddress(klass));
}

int32_t modifiersOf(uint32_t klass) { return classModifiers(LowPointer<Class>::fromAddress(klass)); }

int32_t tryEnter(Thread& thread, Object* object) { return tryEnterMonitor(thread, object); }
int32_t tryExit(Thread& thread, Object* object) { return exitMonitor(thread, object); }

// A leaf whose operands may lie in a mapped file, as one with a null base does. After a fault it gives zero.
template <auto kLeaf>
struct MayFault;

template <typename Result, typename... Parameters, Result (*kLeaf)(Parameters...)>
struct MayFault<kLeaf> {
  static bool isNullBase(const Object* base) { return base == nullptr; }
  static bool isNullBase(std::integral auto /*number*/) { return false; }

  static Result call(Thread& thread, Parameters... arguments) {
    if (!(isNullBase(arguments) || ...)) return kLeaf(arguments...);
    int64_t result = 0;
    const auto access = [&] {
      if constexpr (std::is_void_v<Result>) {
        kLeaf(arguments...);
      } else {
        result = kLeaf(arguments...);
      }
    };
    if (!tryMappedAccess(thread, access)) deferMappedFault(thread);
    return static_cast<Result>(result);
  }
};

template <typename T>
constexpr classfile::Type javaTypeOf() {
  if constexpr (std::is_void_v<T>) {
    return classfile::Type::Void;
  } else if constexpr (std::is_same_v<T, Object*>) {
    return classfile::Type::Reference;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == sizeof(float) ? classfile::Type::Float : classfile::Type::Double;
  } else {
    static_assert(std::is_integral_v<T> && sizeof(T) >= sizeof(int32_t), "the C ABI leaves upper bits open");
    return sizeof(T) == sizeof(int32_t) ? classfile::Type::Int : classfile::Type::Long;
  }
}

template <typename... Parameters>
constexpr std::array<classfile::Type, sizeof...(Parameters)> kTypesOf = {javaTypeOf<Parameters>()...};

// A row's signature comes from its function's type, so the two cannot disagree.
template <typename Result, typename... Parameters>
LeafInfo row(Leaf leaf, std::string_view name, Result (*function)(Parameters...), LeafEffects effects) {
  const auto* address = reinterpret_cast<const void*>(function);
  return {leaf, name, address, false, kTypesOf<Parameters...>, javaTypeOf<Result>(), effects};
}

template <typename Result, typename... Parameters>
LeafInfo threadRow(Leaf leaf, std::string_view name, Result (*function)(Thread&, Parameters...),
                   LeafEffects effects) {
  const auto* address = reinterpret_cast<const void*>(function);
  return {leaf, name, address, true, kTypesOf<Parameters...>, javaTypeOf<Result>(), effects};
}

}  // namespace

std::span<const LeafInfo> allLeaves() {
  using enum LeafEffects;
  static const std::array rows = {
      row(Leaf::FloatRemainder, "floatRemainder", floatRemainder, None),
      row(Leaf::DoubleRemainder, "doubleRemainder", floatingRemainder, None),
      row(Leaf::StrictFunction, "strictFunction", leaf::callStrictFunction, None),
      row(Leaf::ElementaryFunction, "elementaryFunction", callElementaryFunction, None),
      row(Leaf::IsSubtype, "isSubtype", isSubtype, None),
      row(Leaf::SelectMethod, "selectMethod", selectFor, Reads),
      threadRow(Leaf::TryEnterMonitor, "tryEnterMonitor", tryEnter, WritesAll),
      threadRow(Leaf::ExitMonitor, "exitMonitor", tryExit, WritesAll),
      threadRow(Leaf::IdentityHash, "identityHash", identityHash, Header),
      row(Leaf::RecordType, "recordType", recordType, Profile),
      row(Leaf::ClassModifiers, "classModifiers", modifiersOf, None),
      // A reading of the clock must not pass the work that it times.
      row(Leaf::MonotonicNanos, "monotonicNanos", os::monotonicNanos, WritesAll),
      row(Leaf::WallClockMillis, "wallClockMillis", os::wallClockMillis, WritesAll),
      row(Leaf::MoveBytes, "moveBytes", leaf::moveBytes, WritesArrays),
      row(Leaf::MoveShorts, "moveShorts", leaf::moveShorts, WritesArrays),
      row(Leaf::MoveInts, "moveInts", leaf::moveInts, WritesArrays),
      row(Leaf::MoveLongs, "moveLongs", leaf::moveLongs, WritesArrays),
      row(Leaf::MoveReferences, "moveReferences", leaf::moveReferences, WritesArrays),
      row(Leaf::TryCopyArray, "tryCopyArray", leaf::tryCopyArray, WritesArrays),
      row(Leaf::CopyContents, "copyContents", copyContents, WritesAll),
      threadRow(Leaf::Mismatch, "mismatch", MayFault<leaf::mismatch>::call, Reads),
      threadRow(Leaf::CopyMemory, "copyMemory", MayFault<leaf::copyMemory>::call, WritesAll),
      threadRow(Leaf::SetMemory, "setMemory", MayFault<leaf::setMemory>::call, WritesAll),
      row(Leaf::CompareBytes, "compareBytes", leaf::compareBytes, Reads),
      row(Leaf::CompareChars, "compareChars", leaf::compareChars, Reads),
      row(Leaf::HasNegatives, "hasNegatives", leaf::hasNegatives, Reads),
      row(Leaf::CountPositives, "countPositives", leaf::countPositives, Reads),
      row(Leaf::HashUnsignedBytes, "hashUnsignedBytes", leaf::hashElements<uint8_t>, Reads),
      row(Leaf::HashBytes, "hashBytes", leaf::hashElements<int8_t>, Reads),
      row(Leaf::HashChars, "hashChars", leaf::hashElements<uint16_t>, Reads),
      row(Leaf::HashInts, "hashInts", leaf::hashElements<int32_t>, Reads),
      row(Leaf::IndexOfByte, "indexOfByte", leaf::indexOfByte, Reads),
      row(Leaf::IndexOfChar, "indexOfChar", leaf::indexOfChar, Reads),
      row(Leaf::IndexOfBytes, "indexOfBytes", leaf::indexOfBytes, Reads),
      row(Leaf::IndexOfChars, "indexOfChars", leaf::indexOfChars, Reads),
      row(Leaf::IndexOfBytesInChars, "indexOfBytesInChars", leaf::indexOfBytesInChars, Reads),
      row(Leaf::Inflate, "inflate", leaf::inflate, WritesArrays),
      row(Leaf::Compress, "compress", leaf::compress, WritesArrays),
      row(Leaf::MultiplyToLen, "multiplyToLen", leaf::multiplyToLen, WritesArrays),
      row(Leaf::MulAdd, "mulAdd", leaf::mulAdd, WritesArrays),
      row(Leaf::MontgomeryMultiply, "montgomeryMultiply", leaf::montgomeryMultiply, WritesArrays),
      threadRow(Leaf::Crc32, "crc32", MayFault<leaf::crc32>::call, Reads),
      threadRow(Leaf::Adler32, "adler32", MayFault<leaf::adler32>::call, Reads),
      threadRow(Leaf::Crc32c, "crc32c", MayFault<leaf::crc32c>::call, Reads),
      row(Leaf::Crc32OfByte, "crc32OfByte", leaf::crc32OfByte, None),
      row(Leaf::Md5Block, "md5Block", leaf::md5Block, WritesArrays),
      row(Leaf::Sha1Block, "sha1Block", leaf::sha1Block, WritesArrays),
      row(Leaf::Sha256Block, "sha256Block", leaf::sha256Block, WritesArrays),
      row(Leaf::Sha512Block, "sha512Block", leaf::sha512Block, WritesArrays),
      row(Leaf::AesEncrypt, "aesEncrypt", leaf::aesEncrypt, WritesArrays),
      row(Leaf::AesDecrypt, "aesDecrypt", leaf::aesDecrypt, WritesArrays),
      row(Leaf::AesEncryptChained, "aesEncryptChained", leaf::aesEncryptChained, WritesArrays),
      row(Leaf::AesDecryptChained, "aesDecryptChained", leaf::aesDecryptChained, WritesArrays),
      row(Leaf::AesCounterMode, "aesCounterMode", leaf::aesCounterMode, WritesArrays),
      row(Leaf::GhashBlocks, "ghashBlocks", leaf::ghashBlocks, WritesArrays),
  };
  return rows;
}

const LeafInfo& infoOf(Leaf leaf) {
  const LeafInfo& info = allLeaves()[static_cast<size_t>(leaf)];
  JKILN_ASSERT(info.leaf == leaf);
  return info;
}

}  // namespace jkiln::jit
