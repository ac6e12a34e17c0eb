#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "runtime/core/execution/native_frames.h"
#include "runtime/core/execution/stubs.h"

// What Method::entry of a bound native method leads to: a C++ function in compiled code's own convention,
// instantiated for the number of integer arguments and the kind of the result. So the arguments stay in their
// registers, and no code is generated, evicted or stored. Whatever an entry does not handle, such as a full
// stack or a safepoint, it passes to jkilnInterpreterEntry by a tail call.
namespace jkiln {

// Where the argument registers of a native method belong among its locals.
struct NativeSignature {
  // Every CPU passes so many in registers, after the thread and the method.
  static constexpr size_t kMostIntegers = 10;

  uint16_t referenceMask = 0;  // A bit for each of the integers.
  uint8_t integerCount = 0;
  uint8_t floatCount = 0;
  std::array<uint8_t, kMostIntegers> integerSlots{};
  std::array<uint8_t, kFloatRegisters> floatSlots{};

  // Nothing if the method takes a lock, or has arguments on the stack. It then gets no entry of its own.
  static std::optional<NativeSignature> of(Method* method);

  bool isReference(size_t integer) const { return (referenceMask >> integer & 1U) != 0; }
};

// One call of a native method by compiled code.
template <size_t kIntegerCount>
struct NativeCall {
  Thread& thread;
  Method* method;
  FrameRecord* record;  // The entry's own.
  Slot* locals;         // The first free slots of the value stack, if the call needs a frame.
  std::array<uint64_t, kIntegerCount> integers;
  std::array<double, kFloatRegisters> floats;  // A float is in the low half. The unused ones mean nothing.

  template <typename Data>
  const Data& data() const {
    return *static_cast<const Data*>(method->nativeData.load(std::memory_order_acquire));
  }
};

// While one lives, stack walks find the native method's frame and its compiled callers. The references among
// its locals must have been written.
class NativeActivation {
 public:
  template <size_t kIntegerCount>
  [[gnu::always_inline]] explicit NativeActivation(const NativeCall<kIntegerCount>& call)
      : thread_(call.thread),
        exit_{.previous = thread_.topExit, .record = call.record, .olderFrame = thread_.topFrame},
        frame_(pushNativeFrame(thread_, call.method, call.locals)) {
    thread_.topExit = &exit_;
  }
  NativeActivation(const NativeActivation&) = delete;
  NativeActivation& operator=(const NativeActivation&) = delete;
  [[gnu::always_inline]] ~NativeActivation() {
    leaveNativeFrame(thread_, frame_);
    thread_.topExit = exit_.previous;
  }

 private:
  Thread& thread_;
  CompiledExit exit_;
  const Frame& frame_;
};

// A kind of call that always has a NativeActivation.
struct CallWithFrame {
  static bool needsFrame(std::span<const uint64_t> /*integers*/) { return true; }
};

// Calls Method::native, which never becomes null again. Method::nativeData is the NativeSignature.
struct CallOfFunction : CallWithFrame {
  template <typename Result, size_t kIntegerCount>
  [[gnu::always_inline]] static Throws<Slot> run(const NativeCall<kIntegerCount>& call) {
    const auto& signature = call.template data<NativeSignature>();
#pragma clang loop unroll(full)
    for (size_t index = 0; index < kIntegerCount; ++index) {
      call.locals[signature.integerSlots[index]] = call.integers[index];
    }
    if (signature.floatCount != 0) {
#pragma clang loop unroll(full)
      for (size_t index = 0; index < kFloatRegisters; ++index) {
        if (index < signature.floatCount) call.locals[signature.floatSlots[index]] = call.floats[index];
      }
    }
    const NativeActivation activation(call);
    return call.method->native.load(std::memory_order_relaxed)(call.thread, call.method, call.locals);
  }
};

namespace detail {

template <typename T, size_t>
using Repeated = T;

template <typename Kind, typename Result, typename Integers,
          typename Floats = std::make_index_sequence<kFloatRegisters>>
struct NativeEntryOf;

template <typename Kind, typename Result, size_t... kInteger, size_t... kFloat>
struct NativeEntryOf<Kind, Result, std::index_sequence<kInteger...>, std::index_sequence<kFloat...>> {
  [[clang::preserve_none, clang::no_sanitize("function")]] static Result enter(
      Thread& thread, Method* method, Repeated<uint64_t, kInteger>... integers,
      Repeated<double, kFloat>... floats) {
    const auto asEntry = [](const void* stub) {
      return reinterpret_cast<decltype(&enter)>(const_cast<void*>(stub));
    };
    Slot* locals = Kind::needsFrame(std::array<uint64_t, sizeof...(kInteger)>{integers...})
                       ? freeSlots(thread)
                       : nullptr;
    if (!hasRoomForNativeCall(thread, locals)) [[unlikely]] {
      [[clang::musttail]] return asEntry(addressOf(jkilnInterpreterEntry))(thread, method, integers...,
                                                                           floats...);
    }
    const Throws<Slot> result = Kind::template run<Result>(
        NativeCall<sizeof...(kInteger)>{.thread = thread,
                                        .method = method,
                                        .record = static_cast<FrameRecord*>(__builtin_frame_address(0)),
                                        .locals = locals,
                                        .integers = {integers...},
                                        .floats = {floats...}});
    if (result.threw()) [[unlikely]] {
      [[clang::musttail]] return asEntry(addressOf(jkilnUnwindEntry))(
          thread, nullptr, Repeated<uint64_t, kInteger>()..., Repeated<double, kFloat>()...);
    }
    return std::bit_cast<Result>(result.value().bits);
  }
};

template <typename Kind, typename Result, size_t kCount>
const void* findNativeEntry(size_t integerCount) {
  if constexpr (kCount < NativeSignature::kMostIntegers) {
    if (integerCount != kCount) return findNativeEntry<Kind, Result, kCount + 1>(integerCount);
  }
  return reinterpret_cast<const void*>(&NativeEntryOf<Kind, Result, std::make_index_sequence<kCount>>::enter);
}

}  // namespace detail

// The entry that does its work by `Kind::run<Result>(call)`, as CallOfFunction has it. `Result` is double for
// a float or a double, and else uint64_t.
template <typename Kind, size_t kLeastIntegers = 0>
const void* nativeEntryFor(const Method& method, const NativeSignature& signature) {
  return isFloating(method.returnType)
             ? detail::findNativeEntry<Kind, double, kLeastIntegers>(signature.integerCount)
             : detail::findNativeEntry<Kind, uint64_t, kLeastIntegers>(signature.integerCount);
}

// Binds a method to a body of the VM's own, for good. `entryFor` is an instance of nativeEntryFor.
using EntryChooser = const void* (*)(const Method& method, const NativeSignature& signature);
void bindToFunction(Method* method, NativeFunction body, EntryChooser entryFor);
void bindToFunction(Method* method, NativeFunction body);

}  // namespace jkiln
