#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "runtime/base/unaligned.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/mapped_faults.h"
#include "runtime/core/execution/slices.h"
#include "runtime/services/natives/natives.h"

// The natives of jdk.internal.misc.Unsafe that read and write memory. With a null base the offset is an
// address.
namespace jkiln {
namespace {

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

template <typename T>
T* addressIn(Handle base, int64_t offset) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(base.get().get()) + offset);
}

// Runs an access, which may be to a mapped file unless `isInHeap`.
template <typename Access>
Throws<> perform(Thread& thread, bool isInHeap, const Access& access) {
  if (isInHeap) {
    access();
  } else if (!tryMappedAccess(thread, access)) {
    return throwMappedFault(thread);
  }
  return {};
}

// A plain access may be unaligned.
template <typename T>
Throws<T> get(Thread& thread, Handle /*unsafe*/, Handle base, int64_t offset) {
  T value{};
  TRY(perform(thread, bool(base), [&] { value = loadUnaligned<T>(addressIn<char>(base, offset)); }));
  return value;
}

template <typename T>
Throws<> put(Thread& thread, Handle /*unsafe*/, Handle base, int64_t offset, T value) {
  return perform(thread, bool(base), [&] { storeUnaligned(addressIn<char>(base, offset), value); });
}

template <typename T>
Throws<T> getVolatile(Thread& thread, Handle /*unsafe*/, Handle base, int64_t offset) {
  T value{};
  TRY(perform(thread, bool(base),
              [&] { __atomic_load(addressIn<T>(base, offset), &value, __ATOMIC_SEQ_CST); }));
  return value;
}

template <typename T>
Throws<> putVolatile(Thread& thread, Handle /*unsafe*/, Handle base, int64_t offset, T value) {
  return perform(thread, bool(base),
                 [&] { __atomic_store(addressIn<T>(base, offset), &value, __ATOMIC_SEQ_CST); });
}

template <typename T>
Throws<T> compareAndExchange(Thread& thread, Handle /*unsafe*/, Handle base, int64_t offset, T expected,
                             T value) {
  TRY(perform(thread, bool(base), [&] {
    __atomic_compare_exchange(addressIn<T>(base, offset), &expected, &value, false, __ATOMIC_SEQ_CST,
                              __ATOMIC_SEQ_CST);
  }));
  return expected;
}

template <typename T>
Throws<bool> compareAndSet(Thread& thread, Handle unsafe, Handle base, int64_t offset, T expected, T value) {
  return TRY(compareAndExchange(thread, unsafe, base, offset, expected, value)) == expected;
}

template <auto kGetByte>
Throws<bool> getBoolean(Thread& thread, Handle unsafe, Handle base, int64_t offset) {
  return TRY(kGetByte(thread, unsafe, base, offset)) != 0;
}

// Outside the heap no collector sees a reference, so there it is only its bits.
template <std::memory_order kOrder>
Throws<Ref> getReference(Thread& thread, Handle unsafe, Handle base, int64_t offset) {
  if (base) return base->loadRef(offset, kOrder);
  return Ref(widen(TRY(getVolatile<Narrow>(thread, unsafe, base, offset))));
}

template <std::memory_order kOrder>
Throws<> putReference(Thread& thread, Handle unsafe, Handle base, int64_t offset, Handle value) {
  if (!base) return putVolatile(thread, unsafe, base, offset, narrow(value.get().get()));
  base->storeRef(offset, value.get(), kOrder);
  return {};
}

Throws<Ref> compareAndExchangeReference(Thread& thread, Handle unsafe, Handle base, int64_t offset,
                                        Handle expected, Handle value) {
  if (base) return base->compareAndExchangeRef(offset, expected.get(), value.get());
  return Ref(widen(TRY(compareAndExchange(thread, unsafe, base, offset, narrow(expected.get().get()),
                                          narrow(value.get().get())))));
}

Throws<bool> compareAndSetReference(Thread& thread, Handle unsafe, Handle base, int64_t offset,
                                    Handle expected, Handle value) {
  return TRY(compareAndExchangeReference(thread, unsafe, base, offset, expected, value)) == expected.get();
}

Ref getUncompressedObject(Thread& /*thread*/, Handle /*unsafe*/, int64_t address) {
  return *reinterpret_cast<Object**>(address);
}

template <std::memory_order kOrder>
void fence(Thread& /*thread*/, Handle /*unsafe*/) {
  std::atomic_thread_fence(kOrder);
}

// The library calls these only where UnsafeConstants.DATA_CACHE_LINE_FLUSH_SIZE is not zero.
Throws<> writeBack(Thread& thread, Handle /*unsafe*/) {
  return throwNew(thread, "java/lang/UnsupportedOperationException", "cache line writeback is not supported");
}

int64_t allocateMemory(Thread& /*thread*/, Handle /*unsafe*/, int64_t bytes) {
  return reinterpret_cast<int64_t>(std::malloc(bytes));
}

int64_t reallocateMemory(Thread& /*thread*/, Handle /*unsafe*/, int64_t address, int64_t bytes) {
  return reinterpret_cast<int64_t>(std::realloc(reinterpret_cast<void*>(address), bytes));
}

void freeMemory(Thread& /*thread*/, Handle /*unsafe*/, int64_t address) {
  std::free(reinterpret_cast<void*>(address));
}

Throws<> setMemory(Thread& thread, Handle /*unsafe*/, Handle base, int64_t offset, int64_t bytes,
                   int8_t value) {
  return forEachSlice(thread, bytes, Direction::Up, [&](size_t start, size_t count) {
    return perform(thread, bool(base),
                   [&] { std::memset(addressIn<char>(base, offset) + start, value, count); });
  });
}

// `copy` takes the arguments of memmove.
template <typename Copy>
Throws<> copyInSlices(Thread& thread, Handle source, int64_t sourceOffset, Handle target,
                      int64_t targetOffset, int64_t bytes, Copy copy) {
  const bool movesUp = source.get() == target.get() && sourceOffset < targetOffset;
  return forEachSlice(thread, bytes, movesUp ? Direction::Down : Direction::Up,
                      [&](size_t start, size_t count) {
                        return perform(thread, source && target, [&] {
                          copy(addressIn<char>(target, targetOffset) + start,
                               addressIn<char>(source, sourceOffset) + start, count);
                        });
                      });
}

Throws<> copyMemory(Thread& thread, Handle /*unsafe*/, Handle source, int64_t sourceOffset, Handle target,
                    int64_t targetOffset, int64_t bytes) {
  return copyInSlices(thread, source, sourceOffset, target, targetOffset, bytes, std::memmove);
}

template <typename T>
void copySwapped(char* to, const char* from, size_t bytes) {
  const bool isBackwards = to > from;
  for (size_t done = 0; done < bytes; done += sizeof(T)) {
    const size_t at = isBackwards ? bytes - done - sizeof(T) : done;
    T element;
    std::memcpy(&element, from + at, sizeof element);
    element = std::byteswap(element);
    std::memcpy(to + at, &element, sizeof element);
  }
}

Throws<> copySwapMemory(Thread& thread, Handle /*unsafe*/, Handle source, int64_t sourceOffset, Handle target,
                        int64_t targetOffset, int64_t bytes, int64_t elementBytes) {
  const auto copy = elementBytes == 2   ? copySwapped<uint16_t>
                    : elementBytes == 4 ? copySwapped<uint32_t>
                                        : copySwapped<uint64_t>;
  return copyInSlices(thread, source, sourceOffset, target, targetOffset, bytes, copy);
}

// HotSpot names a class that does not exist here, so programs see this error.
Thrown throwNotArrayClass(Thread& thread) {
  return throwNew(thread, "java/lang/NoClassDefFoundError", "java/lang/InvalidClassException");
}

Throws<int32_t> arrayBaseOffset(Thread& thread, Handle /*unsafe*/, Class* arrayClass) {
  if (!arrayClass->isArray()) return throwNotArrayClass(thread);
  return kArrayDataOffset;
}

Throws<int32_t> arrayIndexScale(Thread& thread, Handle /*unsafe*/, Class* arrayClass) {
  if (!arrayClass->isArray()) return throwNotArrayClass(thread);
  return 1 << arrayClass->elementShift;
}

int32_t getLoadAverage(Thread& /*thread*/, Handle /*unsafe*/, Handle averages, int32_t count) {
  return getloadavg(averages->elements<double>().data(), count);
}

constexpr std::array kNatives = {
    native<getBoolean<get<int8_t>>>(kUnsafe, "getBoolean"),
    native<get<int8_t>>(kUnsafe, "getByte"),
    native<get<uint16_t>>(kUnsafe, "getChar"),
    native<get<int16_t>>(kUnsafe, "getShort"),
    native<get<int32_t>>(kUnsafe, "getInt"),
    native<get<int64_t>>(kUnsafe, "getLong"),
    native<get<float>>(kUnsafe, "getFloat"),
    native<get<double>>(kUnsafe, "getDouble"),
    native<getReference<std::memory_order_relaxed>>(kUnsafe, "getReference"),

    native<put<bool>>(kUnsafe, "putBoolean"),
    native<put<int8_t>>(kUnsafe, "putByte"),
    native<put<uint16_t>>(kUnsafe, "putChar"),
    native<put<int16_t>>(kUnsafe, "putShort"),
    native<put<int32_t>>(kUnsafe, "putInt"),
    native<put<int64_t>>(kUnsafe, "putLong"),
    native<put<float>>(kUnsafe, "putFloat"),
    native<put<double>>(kUnsafe, "putDouble"),
    native<putReference<std::memory_order_relaxed>>(kUnsafe, "putReference"),

    native<getBoolean<getVolatile<int8_t>>>(kUnsafe, "getBooleanVolatile"),
    native<getVolatile<int8_t>>(kUnsafe, "getByteVolatile"),
    native<getVolatile<uint16_t>>(kUnsafe, "getCharVolatile"),
    native<getVolatile<int16_t>>(kUnsafe, "getShortVolatile"),
    native<getVolatile<int32_t>>(kUnsafe, "getIntVolatile"),
    native<getVolatile<int64_t>>(kUnsafe, "getLongVolatile"),
    native<getVolatile<float>>(kUnsafe, "getFloatVolatile"),
    native<getVolatile<double>>(kUnsafe, "getDoubleVolatile"),
    native<getReference<std::memory_order_seq_cst>>(kUnsafe, "getReferenceVolatile"),

    native<putVolatile<bool>>(kUnsafe, "putBooleanVolatile"),
    native<putVolatile<int8_t>>(kUnsafe, "putByteVolatile"),
    native<putVolatile<uint16_t>>(kUnsafe, "putCharVolatile"),
    native<putVolatile<int16_t>>(kUnsafe, "putShortVolatile"),
    native<putVolatile<int32_t>>(kUnsafe, "putIntVolatile"),
    native<putVolatile<int64_t>>(kUnsafe, "putLongVolatile"),
    native<putVolatile<float>>(kUnsafe, "putFloatVolatile"),
    native<putVolatile<double>>(kUnsafe, "putDoubleVolatile"),
    native<putReference<std::memory_order_seq_cst>>(kUnsafe, "putReferenceVolatile"),

    native<compareAndSet<int32_t>>(kUnsafe, "compareAndSetInt"),
    native<compareAndSet<int64_t>>(kUnsafe, "compareAndSetLong"),
    native<compareAndSetReference>(kUnsafe, "compareAndSetReference"),
    native<compareAndExchange<int32_t>>(kUnsafe, "compareAndExchangeInt"),
    native<compareAndExchange<int64_t>>(kUnsafe, "compareAndExchangeLong"),
    native<compareAndExchangeReference>(kUnsafe, "compareAndExchangeReference"),
    native<getUncompressedObject>(kUnsafe, "getUncompressedObject"),

    native<fence<std::memory_order_acquire>>(kUnsafe, "loadFence"),
    native<fence<std::memory_order_release>>(kUnsafe, "storeFence"),
    native<fence<std::memory_order_seq_cst>>(kUnsafe, "fullFence"),
    native<writeBack>(kUnsafe, "writeback0"),
    native<writeBack>(kUnsafe, "writebackPreSync0"),
    native<writeBack>(kUnsafe, "writebackPostSync0"),

    native<allocateMemory>(kUnsafe, "allocateMemory0"),
    native<reallocateMemory>(kUnsafe, "reallocateMemory0"),
    native<freeMemory>(kUnsafe, "freeMemory0"),
    native<setMemory>(kUnsafe, "setMemory0"),
    native<copyMemory>(kUnsafe, "copyMemory0"),
    native<copySwapMemory>(kUnsafe, "copySwapMemory0"),
    native<arrayBaseOffset>(kUnsafe, "arrayBaseOffset0"),
    native<arrayIndexScale>(kUnsafe, "arrayIndexScale0"),
    native<getLoadAverage>(kUnsafe, "getLoadAverage0"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
