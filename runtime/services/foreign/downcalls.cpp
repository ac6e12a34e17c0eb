// Calls from Java to C through java.lang.foreign. What the library takes for a stub is a table of places,
// which MethodHandle.linkToNative follows. Compiled code enters that by a function for its number of
// arguments; for a critical call the optimizing compiler generates the stub in line.
#include "runtime/services/foreign/downcalls.h"

#include <alloca.h>

#include <cerrno>
#include <cstring>
#include <optional>
#include <utility>

#include "runtime/core/execution/native_entries.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/library/known.h"
#include "runtime/services/foreign/places.h"
#include "runtime/services/jni/c_calls.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

using classfile::Type;
using Kind = Place::Kind;

constexpr std::string_view kEntryPoint = "jdk/internal/foreign/abi/NativeEntryPoint";
constinit const KnownField entryPointStub(kEntryPoint, "downcallStubAddress", "J");

struct Downcall {
  struct Argument {
    Place place;
    uint32_t slot;
    Type type;  // An array only in a critical call. The next slot holds the offset.
  };

  std::vector<Argument> arguments;
  ResultPlaces results;
  size_t stackWords;
  Type resultType;
  bool isCritical;
  DirectCall direct = {};
};

// Nothing for other results than two of one kind.
std::optional<DirectCall::Buffer> bufferOf(const ResultPlaces& results) {
  size_t floats = 0;
  results.forEach([&](Place place, size_t /*offset*/) { floats += place.kind == Kind::Float ? 1 : 0; });
  if (results.count() != 2 || floats == 1) return std::nullopt;
  return floats == 0 ? DirectCall::Buffer::TwoIntegers : DirectCall::Buffer::TwoFloats;
}

std::optional<DirectCall> directFormOf(const Downcall& call) {
  DirectCall direct{.isCritical = call.isCritical, .resultType = call.resultType};
  std::span<const Downcall::Argument> rest = call.arguments;
  const auto skip = [&](Kind kind) {
    if (rest.empty() || rest.front().place.kind != kind || rest.front().type == Type::Reference) return false;
    rest = rest.subspan(1);
    return true;
  };
  if (!skip(Kind::Function)) return std::nullopt;
  if (skip(Kind::ReturnBuffer)) {
    const std::optional<DirectCall::Buffer> buffer = bufferOf(call.results);
    if (!buffer) return std::nullopt;
    direct.returnBuffer = *buffer;
  }
  direct.capturesState = skip(Kind::CapturedState);

  const std::span<const uint32_t> registers = cpu::cArgumentRegisters();
  size_t integers = 0;
  uint32_t floats = 0;
  for (const auto& [place, slot, type] : rest) {
    if (place.kind != (isFloating(type) ? Kind::Float : Kind::Integer)) return std::nullopt;
    if (place.kind == Kind::Float) {
      if (place.index != floats++) return std::nullopt;
    } else {
      if (integers == registers.size() || place.index != registers[integers]) return std::nullopt;
      if (type == Type::Reference) direct.arrayMask |= 1U << integers;
      ++integers;
    }
  }
  const bool isPlain =
      direct.returnBuffer == DirectCall::Buffer::None && !direct.capturesState && !direct.isCritical;
  direct.form = isPlain ? DirectCall::Form::Plain : DirectCall::Form::Rearranged;
  return direct;
}

int64_t makeStub(Thread& /*thread*/, Handle type, Handle /*abi*/, Handle argumentStorages,
                 Handle resultStorages, bool /*needsReturnBuffer*/, int32_t /*capturedState*/,
                 bool needsTransition) {
  const std::vector<Place> places = placesOf(argumentStorages.get());
  auto* call = new Downcall{.results = ResultPlaces(resultStorages.get()),
                            .stackWords = stackWordsOf(places),
                            .resultType = returnTypeOf(type.get()),
                            .isCritical = !needsTransition};
  uint32_t slot = 0;
  for (size_t index = 0; index < places.size(); ++index) {
    const Type parameter = parameterTypeOf(type.get(), index);
    if (places[index].kind != Kind::Offset) call->arguments.push_back({places[index], slot, parameter});
    slot += classfile::slotCount(parameter);
  }
  call->direct = directFormOf(*call).value_or(DirectCall());
  entryPointStub.offset();  // For CallOfForeign.
  return reinterpret_cast<int64_t>(call);
}

bool freeStub(Thread& /*thread*/, int64_t stub) {
  delete reinterpret_cast<Downcall*>(stub);
  return true;
}

// The last argument is the NativeEntryPoint.
Throws<Slot> linkToNative(Thread& thread, Method* method, Slot* arguments) {
  const Downcall& call =
      *getField<const Downcall*>(arguments[method->argumentSlots - 1].asRef(), entryPointStub);
  CRegisters registers;
  auto* stack = static_cast<uint64_t*>(alloca((call.stackWords + 1) * sizeof(uint64_t)));
  uint64_t function = 0;
  char* returnBuffer = nullptr;
  uint64_t capturedState = 0;
  for (const auto& [place, slot, type] : call.arguments) {
    const uint64_t value = arguments[slot].bits + (type == Type::Reference ? arguments[slot + 1].bits : 0);
    switch (place.kind) {
      case Kind::Stack: std::memcpy(reinterpret_cast<char*>(stack) + place.index, &value, place.bytes); break;
      case Kind::Function: function = value; break;
      case Kind::ReturnBuffer: returnBuffer = reinterpret_cast<char*>(value); break;
      case Kind::CapturedState: capturedState = value; break;
      default: registers.at(place) = value; break;
    }
  }

  if (!call.isCritical) enterNativeAfterPoll(thread);
  jkilnCallC(&registers, function, stack, call.stackWords);
  captureState(capturedState);
  if (!call.isCritical) thread.leaveNative();
  if (thread.exception != nullptr) return Thrown{};  // The function has used JNI.

  if (returnBuffer == nullptr) {
    return call.results.count() == 0 ? Slot(0)
                                     : widenFromC(call.resultType, registers.at(call.results.first()));
  }
  call.results.forEach([&](Place place, size_t offset) {
    std::memcpy(returnBuffer + offset, &registers.at(place), sizeof(uint64_t));
  });
  return Slot(0);
}

// Removes one, and moves up those that follow. The indices are constants, so that all stay in registers.
template <size_t kIndex, size_t kCount>
[[gnu::always_inline]] inline uint64_t takeOut(std::array<uint64_t, kCount>& integers) {
  if constexpr (kIndex >= kCount) {
    return 0;
  } else if constexpr (kIndex + 1 == kCount) {
    return integers[kIndex];
  } else {
    return std::exchange(integers[kIndex], takeOut<kIndex + 1>(integers));
  }
}

template <size_t kIndex, size_t kCount>
[[gnu::always_inline]] inline void addOffsets(std::array<uint64_t, kCount>& integers, uint32_t arrayMask) {
  if constexpr (kIndex + 1 < kCount) {
    if ((arrayMask >> kIndex & 1) != 0) integers[kIndex] += takeOut<kIndex + 1>(integers);
    addOffsets<kIndex + 1>(integers, arrayMask);
  }
}

// From compiled code. A direct call needs no Frame.
struct CallOfForeign {
  [[gnu::always_inline]] static const DirectCall& directFormOf(std::span<const uint64_t> integers) {
    return (*Slot(integers.back()).object->address<const Downcall*>(entryPointStub.offsetFoundBefore()))
        ->direct;
  }
  [[gnu::always_inline]] static bool needsFrame(std::span<const uint64_t> integers) {
    return directFormOf(integers).form == DirectCall::Form::None;
  }

  template <typename Result, size_t kCount>
  [[gnu::always_inline]] static Throws<Slot> run(const NativeCall<kCount>& call) {
    if (call.locals != nullptr) [[unlikely]]
      return CallOfFunction::run<Result>(call);
    // A copy, for the table goes with its entry point, which nothing need keep during the call.
    const DirectCall direct = directFormOf(call.integers);
    Thread& thread = call.thread;
    CompiledExit exit{.previous = thread.topExit,
                      .record = call.record,
                      .olderFrame = thread.topFrame,
                      .foreignCallee = call.method};
    std::atomic_signal_fence(std::memory_order_release);  // A sample may read it at any moment.
    thread.topExit = &exit;
    const auto* function = reinterpret_cast<const void*>(call.integers.front());
    std::array<uint64_t, kCount - 2> integers{};
    std::copy_n(call.integers.begin() + 1, integers.size(), integers.begin());
    Result result{};
    if (direct.form == DirectCall::Form::Plain) [[likely]] {
      enterNativeAfterPoll(thread);
      result = callC<Result>(function, integers, call.floats);
      thread.leaveNative();
    } else {
      if (!direct.isCritical) enterNativeAfterPoll(thread);
      result = callRearranged<Result>(function, integers, call.floats, direct);
      if (!direct.isCritical) thread.leaveNative();
    }
    thread.topExit = exit.previous;
    if (thread.exception != nullptr) [[unlikely]]
      return Thrown{};
    const Slot bits = std::bit_cast<uint64_t>(result);
    if (classfile::stackType(direct.resultType) == direct.resultType) [[likely]]
      return bits;
    return widenFromC(direct.resultType, bits);
  }

  template <typename Result, size_t kCount>
  [[gnu::always_inline]] static Result callRearranged(const void* function,
                                                      std::array<uint64_t, kCount> integers,
                                                      const std::array<double, kFloatRegisters>& floats,
                                                      DirectCall direct) {
    using Buffer = DirectCall::Buffer;
    auto* buffer = reinterpret_cast<char*>(direct.returnBuffer != Buffer::None ? takeOut<0>(integers) : 0);
    const uint64_t capturedState = direct.capturesState ? takeOut<0>(integers) : 0;
    addOffsets<0>(integers, direct.arrayMask);
    const auto callForTwo = [&]<typename Part> [[gnu::always_inline]] (Part /*ofKind*/, Kind kind) {
      const auto [first, second] = callC<Two<Part>>(function, integers, floats);
      std::memcpy(buffer, &first, sizeof first);
      std::memcpy(buffer + Place{kind}.bufferBytes(), &second, sizeof second);
    };
    Result result{};
    switch (direct.returnBuffer) {
      case Buffer::None: result = callC<Result>(function, integers, floats); break;
      case Buffer::TwoIntegers: callForTwo(uint64_t{}, Kind::Integer); break;
      case Buffer::TwoFloats: callForTwo(double{}, Kind::Float); break;
    }
    captureState(capturedState);
    return result;
  }

  // C returns it in two registers.
  template <typename Part>
  struct Two {
    Part first;
    Part second;
  };
};

constexpr std::array kNatives = {
    native<constant<true>>("jdk/internal/vm/ForeignLinkerSupport", "isSupported0"),
    native<doNothing>(kEntryPoint, "registerNatives"),
    native<makeStub>(kEntryPoint, "makeDowncallStub"),
    native<freeStub>(kEntryPoint, "freeDowncallStub0"),
    NativeEntry{.className = "java/lang/invoke/MethodHandle",
                .name = "linkToNative",
                .function = linkToNative,
                .entryFor = nativeEntryFor<CallOfForeign, 2>},
};
const NativeTable table(kNatives);

}  // namespace

DirectCall directCallOf(Ref entryPoint) {
  return getField<const Downcall*>(entryPoint, entryPointStub)->direct;
}

void captureState(int64_t place) {
  if (place != 0) std::memcpy(reinterpret_cast<char*>(place), &errno, sizeof(int));
}

}  // namespace jkiln
