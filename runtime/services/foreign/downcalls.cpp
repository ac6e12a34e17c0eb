// Calls from Java to C through java.lang.foreign. What the library takes for a stub is a table of places,
// which MethodHandle.linkToNative follows. Compiled code enters that by a function for its number of
// arguments.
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

  // How compiled code's integers differ from C's, in a call that is otherwise as Java's own: each argument
  // goes to the next register of its kind. The function comes first, and then the other two if they are
  // there.
  struct Direct {
    enum class Buffer : uint8_t { None, TwoIntegers, TwoFloats };

    Buffer returnBuffer = Buffer::None;
    bool capturesState = false;
    uint8_t arrayMask = 0;  // A bit for each of C's integers that comes as an array and an offset.
    bool isCritical = false;
    Type resultType = Type::Void;
  };

  std::vector<Argument> arguments;
  ResultPlaces results;
  size_t stackWords;
  Type resultType;
  // The function promises to be brief, so the thread stays in the Java state, and no array can move.
  bool isCritical;
  std::optional<Direct> direct = std::nullopt;
};

using Direct = Downcall::Direct;

// Nothing for other results than two of one kind.
std::optional<Direct::Buffer> bufferOf(const ResultPlaces& results) {
  size_t floats = 0;
  results.forEach([&](Place place, size_t /*offset*/) { floats += place.kind == Kind::Float ? 1 : 0; });
  if (results.count() != 2 || floats == 1) return std::nullopt;
  return floats == 0 ? Direct::Buffer::TwoIntegers : Direct::Buffer::TwoFloats;
}

std::optional<Direct> directFormOf(const Downcall& call) {
  Direct direct{.isCritical = call.isCritical, .resultType = call.resultType};
  std::span<const Downcall::Argument> rest = call.arguments;
  const auto skip = [&](Kind kind) {
    if (rest.empty() || rest.front().place.kind != kind || rest.front().type == Type::Reference) return false;
    rest = rest.subspan(1);
    return true;
  };
  if (!skip(Kind::Function)) return std::nullopt;
  if (skip(Kind::ReturnBuffer)) {
    const std::optional<Direct::Buffer> buffer = bufferOf(call.results);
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
  call->direct = directFormOf(*call);
  entryPointStub.offset();  // For CallOfForeign.
  return reinterpret_cast<int64_t>(call);
}

bool freeStub(Thread& /*thread*/, int64_t stub) {
  delete reinterpret_cast<Downcall*>(stub);
  return true;
}

void captureState(uint64_t place) {
  if (place != 0) std::memcpy(reinterpret_cast<char*>(place), &errno, sizeof(int));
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
  [[gnu::always_inline]] static const std::optional<Direct>& directFormOf(
      std::span<const uint64_t> integers) {
    return (*Slot(integers.back()).object->address<const Downcall*>(entryPointStub.offsetFoundBefore()))
        ->direct;
  }
  [[gnu::always_inline]] static bool needsFrame(std::span<const uint64_t> integers) {
    return !directFormOf(integers);
  }

  template <typename Result, size_t kCount>
  [[gnu::always_inline]] static Throws<Slot> run(const NativeCall<kCount>& call) {
    // A copy, for the table goes with its entry point, which nothing need keep during the call.
    const std::optional<Direct> direct = directFormOf(call.integers);
    if (call.locals != nullptr || !direct) return CallOfFunction::run<Result>(call);
    Thread& thread = call.thread;
    CompiledExit exit{.previous = thread.topExit,
                      .record = call.record,
                      .olderFrame = thread.topFrame,
                      .foreignCallee = call.method};
    std::atomic_signal_fence(std::memory_order_release);  // A sample may read it at any moment.
    thread.topExit = &exit;
    if (!direct->isCritical) enterNativeAfterPoll(thread);
    const uint64_t result = callDirectly<Result>(call, *direct);
    if (!direct->isCritical) thread.leaveNative();
    thread.topExit = exit.previous;
    if (thread.exception != nullptr) return Thrown{};
    return widenFromC(direct->resultType, result);
  }

  template <typename Result, size_t kCount>
  [[gnu::always_inline]] static uint64_t callDirectly(const NativeCall<kCount>& call, Direct direct) {
    const auto* function = reinterpret_cast<const void*>(call.integers.front());
    std::array<uint64_t, kCount - 2> integers{};
    std::copy_n(call.integers.begin() + 1, integers.size(), integers.begin());
    if (direct.returnBuffer == Direct::Buffer::None && !direct.capturesState && direct.arrayMask == 0)
        [[likely]]
      return std::bit_cast<uint64_t>(callC<Result>(function, integers, call.floats));

    auto* buffer =
        reinterpret_cast<char*>(direct.returnBuffer != Direct::Buffer::None ? takeOut<0>(integers) : 0);
    const uint64_t capturedState = direct.capturesState ? takeOut<0>(integers) : 0;
    addOffsets<0>(integers, direct.arrayMask);
    const auto callForTwo = [&]<typename Part> [[gnu::always_inline]] (Part /*ofKind*/, Kind kind) {
      const auto [first, second] = callC<Two<Part>>(function, integers, call.floats);
      std::memcpy(buffer, &first, sizeof first);
      std::memcpy(buffer + Place{kind}.bufferBytes(), &second, sizeof second);
    };
    Result result{};
    switch (direct.returnBuffer) {
      case Direct::Buffer::None: result = callC<Result>(function, integers, call.floats); break;
      case Direct::Buffer::TwoIntegers: callForTwo(uint64_t{}, Kind::Integer); break;
      case Direct::Buffer::TwoFloats: callForTwo(double{}, Kind::Float); break;
    }
    captureState(capturedState);
    return std::bit_cast<uint64_t>(result);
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
}  // namespace jkiln
