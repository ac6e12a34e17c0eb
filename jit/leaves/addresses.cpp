#include "jit/leaves/addresses.h"

#include <algorithm>
#include <array>
#include <type_traits>

#include "jit/ir/leaf_table.h"
#include "jit/leaves/arrays.h"
#include "jit/leaves/base64.h"
#include "jit/leaves/big_numbers.h"
#include "jit/leaves/chacha.h"
#include "jit/leaves/ciphers.h"
#include "jit/leaves/digests.h"
#include "jit/leaves/hashes.h"
#include "jit/leaves/math.h"
#include "jit/leaves/sorting.h"
#include "jit/leaves/strings.h"
#include "runtime/abi/elementary_functions.h"
#include "runtime/abi/half_floats.h"
#include "runtime/base/os.h"
#include "runtime/base/remainder.h"
#include "runtime/code/hooks.h"
#include "runtime/core/concurrency/continuations.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/mapped_faults.h"
#include "runtime/core/linking/linking.h"
#include "runtime/heap/bulk_access.h"
#include "runtime/heap/object_walk.h"
#include "runtime/library/class_object.h"
#include "runtime/services/foreign/downcalls.h"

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

void keepNew(Object* object) { keepAsNew(object); }

int32_t hasAgents() { return hooksFor(Hook::Threads) != nullptr; }

int64_t objectBytes(Object* object) { return static_cast<int64_t>(sizeOf(object, object->klass())); }

int32_t tryUnpin(Thread& thread) { return tryUnpinContinuation(thread); }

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
constexpr char letterOf() {
  if constexpr (std::is_void_v<T>) {
    return 'V';
  } else if constexpr (std::is_same_v<T, Thread&>) {
    return 'T';
  } else if constexpr (std::is_same_v<T, Object*>) {
    return 'L';
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == sizeof(float) ? 'F' : 'D';
  } else {
    static_assert(std::is_integral_v<T> && sizeof(T) >= sizeof(int32_t), "the C ABI leaves upper bits open");
    return sizeof(T) == sizeof(int32_t) ? 'I' : 'J';
  }
}

struct Binding {
  std::string_view name;
  uintptr_t address;
};

template <Leaf kLeaf, typename Result, typename... Parameters>
Binding bind(Result (*function)(Parameters...)) {
  constexpr LeafInfo kInfo = leaf_table::kRows[static_cast<size_t>(kLeaf)];
  constexpr std::array kSignature = {'(', letterOf<Parameters>()..., ')', letterOf<Result>()};
  static_assert(std::ranges::equal(kInfo.signature, kSignature), "the compiler expects another signature");
  return {kInfo.name, reinterpret_cast<uintptr_t>(function)};
}

}  // namespace

uintptr_t addressOfLeaf(std::string_view name) {
  static const std::array bindings = {
      bind<Leaf::FloatRemainder>(floatRemainder),
      bind<Leaf::DoubleRemainder>(floatingRemainder),
      bind<Leaf::StrictFunction>(leaf::callStrictFunction),
      bind<Leaf::ElementaryFunction>(callElementaryFunction),
      bind<Leaf::ToHalf>(toHalf),
      bind<Leaf::FromHalf>(fromHalf),
      bind<Leaf::IsSubtype>(isSubtype),
      bind<Leaf::SelectMethod>(selectFor),
      bind<Leaf::TryEnterMonitor>(tryEnter),
      bind<Leaf::ExitMonitor>(tryExit),
      bind<Leaf::IdentityHash>(identityHash),
      bind<Leaf::RecordType>(recordType),
      bind<Leaf::ClassModifiers>(modifiersOf),
      bind<Leaf::HasAgents>(hasAgents),
      bind<Leaf::ObjectBytes>(objectBytes),
      bind<Leaf::Pin>(pinContinuation),
      bind<Leaf::TryUnpin>(tryUnpin),
      bind<Leaf::CaptureState>(captureState),
      bind<Leaf::MonotonicNanos>(os::monotonicNanos),
      bind<Leaf::WallClockMillis>(os::wallClockMillis),
      bind<Leaf::MoveBytes>(leaf::moveBytes),
      bind<Leaf::MoveShorts>(leaf::moveShorts),
      bind<Leaf::MoveInts>(leaf::moveInts),
      bind<Leaf::MoveLongs>(leaf::moveLongs),
      bind<Leaf::MoveReferences>(leaf::moveReferences),
      bind<Leaf::TryCopyArray>(leaf::tryCopyArray),
      bind<Leaf::CopyContents>(copyContents),
      bind<Leaf::KeepAsNew>(keepNew),
      bind<Leaf::SortFew>(leaf::sortFew),
      bind<Leaf::Partition>(leaf::partition),
      bind<Leaf::Mismatch>(MayFault<leaf::mismatch>::call),
      bind<Leaf::CopyMemory>(MayFault<leaf::copyMemory>::call),
      bind<Leaf::SetMemory>(MayFault<leaf::setMemory>::call),
      bind<Leaf::CompareBytes>(leaf::compareBytes),
      bind<Leaf::CompareChars>(leaf::compareChars),
      bind<Leaf::CompareBytesToChars>(leaf::compareBytesToChars),
      bind<Leaf::HasNegatives>(leaf::hasNegatives),
      bind<Leaf::CountPositives>(leaf::countPositives),
      bind<Leaf::HashUnsignedBytes>(leaf::hashUnsignedBytes),
      bind<Leaf::HashBytes>(leaf::hashBytes),
      bind<Leaf::HashChars>(leaf::hashChars),
      bind<Leaf::HashShorts>(leaf::hashShorts),
      bind<Leaf::HashInts>(leaf::hashInts),
      bind<Leaf::IndexOfByte>(leaf::indexOfByte),
      bind<Leaf::IndexOfChar>(leaf::indexOfChar),
      bind<Leaf::IndexOfBytes>(leaf::indexOfBytes),
      bind<Leaf::IndexOfChars>(leaf::indexOfChars),
      bind<Leaf::IndexOfBytesInChars>(leaf::indexOfBytesInChars),
      bind<Leaf::Inflate>(leaf::inflate),
      bind<Leaf::Compress>(leaf::compress),
      bind<Leaf::EncodeBase64>(leaf::encodeBase64),
      bind<Leaf::DecodeBase64>(leaf::decodeBase64),
      bind<Leaf::MultiplyToLen>(leaf::multiplyToLen),
      bind<Leaf::MulAdd>(leaf::mulAdd),
      bind<Leaf::MontgomeryMultiply>(leaf::montgomeryMultiply),
      bind<Leaf::Crc32>(MayFault<leaf::crc32>::call),
      bind<Leaf::Adler32>(MayFault<leaf::adler32>::call),
      bind<Leaf::Crc32c>(MayFault<leaf::crc32c>::call),
      bind<Leaf::Crc32OfByte>(leaf::crc32OfByte),
      bind<Leaf::Md5Block>(leaf::md5Block),
      bind<Leaf::Sha1Block>(leaf::sha1Block),
      bind<Leaf::Sha256Block>(leaf::sha256Block),
      bind<Leaf::Sha512Block>(leaf::sha512Block),
      bind<Leaf::AesEncrypt>(leaf::aesEncrypt),
      bind<Leaf::AesDecrypt>(leaf::aesDecrypt),
      bind<Leaf::AesEncryptChained>(leaf::aesEncryptChained),
      bind<Leaf::AesDecryptChained>(leaf::aesDecryptChained),
      bind<Leaf::AesEncryptEach>(leaf::aesEncryptEach),
      bind<Leaf::AesDecryptEach>(leaf::aesDecryptEach),
      bind<Leaf::AesCounterMode>(leaf::aesCounterMode),
      bind<Leaf::GhashBlocks>(leaf::ghashBlocks),
      bind<Leaf::ChaChaBlocks>(leaf::chaChaBlocks),
      bind<Leaf::Poly1305Blocks>(leaf::poly1305Blocks),
  };
  static_assert(bindings.size() == std::size(leaf_table::kRows));
  const auto* found = std::ranges::find(bindings, name, &Binding::name);
  return found != bindings.end() ? found->address : 0;
}

}  // namespace jkiln::jit
