#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "runtime/abi/transfer.h"
#include "runtime/threads/thread.h"

// Calling a C function whose prototype is known only at run time.
namespace jkiln {

// System V and AAPCS64 hand out integer and floating registers apart, and a callee ignores those that it does
// not need. So this reaches any function whose floats all fit in registers, a variadic one too. `leading`
// integers come before the others.
template <typename Result, size_t kCount, typename... Leading>
[[gnu::always_inline, clang::no_sanitize("function")]] inline Result callC(
    const void* function, const std::array<uint64_t, kCount>& integers,
    const std::array<double, kFloatRegisters>& f, Leading... leading) {
  const auto variadic = reinterpret_cast<Result (*)(...)>(const_cast<void*>(function));
  return [&]<size_t... kIndex> [[gnu::always_inline, clang::no_sanitize("function")]] (
             std::index_sequence<kIndex...>) {
    return variadic(leading..., integers[kIndex]..., f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]);
  }(std::make_index_sequence<kCount>());
}

// C leaves the upper bits of a narrow value undefined.
[[gnu::always_inline]] inline Slot widenFromC(classfile::Type type, Slot value) {
  switch (type) {
    case classfile::Type::Boolean: return static_cast<uint8_t>(value.bits) != 0;
    case classfile::Type::Byte: return static_cast<int8_t>(value.bits);
    case classfile::Type::Char: return static_cast<uint16_t>(value.bits);
    case classfile::Type::Short: return static_cast<int16_t>(value.bits);
    default: return value;
  }
}

// Thread::enterNative with no call, which would spill the arguments. It wakes no thread that is stopping the
// world: one that began to since the poll is still spinning, and looks again by itself in any case.
[[gnu::always_inline]] inline void enterNativeAfterPoll(Thread& thread) {
  Ref::expireAll();
  thread.state.store(ThreadState::Native, std::memory_order_release);
}

}  // namespace jkiln
