// Calls from Java to C through java.lang.foreign. What the library takes for a stub is a table of places,
// which MethodHandle.linkToNative follows. So no code is generated. Most calls need no more of the table than
// that they are plain.
#include <alloca.h>

#include <cerrno>
#include <cstring>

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
    bool isArray;  // Only in a critical call. The next slot holds the offset.
  };

  std::vector<Argument> arguments;
  std::vector<Place> results;  // Several go to the return buffer.
  size_t stackWords;
  Type resultType;
  // The function promises to be brief, so the thread stays in the Java state, and no array can move.
  bool isCritical;
  // The function comes first, and then each argument goes to the next register of its kind, as in Java's own
  // calls.
  bool isPlain = false;
};

bool isPlain(const Downcall& call) {
  if (call.results.size() > 1 || call.arguments.empty() ||
      call.arguments.front().place.kind != Kind::Function)
    return false;
  const std::span<const uint32_t> registers = cpu::cArgumentRegisters();
  size_t integers = 0;
  uint32_t floats = 0;
  return std::ranges::all_of(std::span(call.arguments).subspan(1), [&](const Downcall::Argument& argument) {
    const Place place = argument.place;
    if (place.kind == Kind::Float) return place.index == floats++;
    if (place.kind != Kind::Integer || argument.isArray || integers == registers.size()) return false;
    return place.index == registers[integers++];
  });
}

int64_t makeStub(Thread& /*thread*/, Handle type, Handle /*abi*/, Handle argumentStorages,
                 Handle resultStorages, bool /*needsReturnBuffer*/, int32_t /*capturedState*/,
                 bool needsTransition) {
  const std::vector<Place> places = placesOf(argumentStorages.get());
  auto* call = new Downcall{.results = placesOf(resultStorages.get()),
                            .stackWords = stackWordsOf(places),
                            .resultType = returnTypeOf(type.get()),
                            .isCritical = !needsTransition};
  uint32_t slot = 0;
  for (size_t index = 0; index < places.size(); ++index) {
    const Type parameter = parameterTypeOf(type.get(), index);
    if (places[index].kind != Kind::Offset)
      call->arguments.push_back({places[index], slot, parameter == Type::Reference});
    slot += classfile::slotCount(parameter);
  }
  call->isPlain = isPlain(*call);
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
  char* capturedState = nullptr;
  for (const auto& [place, slot, isArray] : call.arguments) {
    const uint64_t value = arguments[slot].bits + (isArray ? arguments[slot + 1].bits : 0);
    switch (place.kind) {
      case Kind::Stack: std::memcpy(reinterpret_cast<char*>(stack) + place.index, &value, place.bytes); break;
      case Kind::Function: function = value; break;
      case Kind::ReturnBuffer: returnBuffer = reinterpret_cast<char*>(value); break;
      case Kind::CapturedState: capturedState = reinterpret_cast<char*>(value); break;
      default: registers.at(place) = value; break;
    }
  }

  if (!call.isCritical) enterNativeAfterPoll(thread);
  jkilnCallC(&registers, function, stack, call.stackWords);
  if (capturedState != nullptr) std::memcpy(capturedState, &errno, sizeof(int));
  if (!call.isCritical) thread.leaveNative();
  if (thread.exception != nullptr) return Thrown{};  // The function has used JNI.

  if (returnBuffer == nullptr) {
    return call.results.empty() ? Slot(0) : widenFromC(call.resultType, registers.at(call.results.front()));
  }
  for (const Place& place : call.results) {
    std::memcpy(returnBuffer, &registers.at(place), sizeof(uint64_t));
    returnBuffer += place.bufferBytes();
  }
  return Slot(0);
}

// From compiled code, whose registers a plain call can use as they are.
struct CallOfForeign {
  [[gnu::always_inline]] static const Downcall& tableOf(std::span<const uint64_t> integers) {
    return *getField<const Downcall*>(Slot(integers.back()).asRef(), entryPointStub);
  }
  [[gnu::always_inline]] static bool needsFrame(std::span<const uint64_t> integers) {
    return !tableOf(integers).isPlain;
  }

  template <typename Result, size_t kCount>
  [[gnu::always_inline]] static Throws<Slot> run(const NativeCall<kCount>& call) {
    if (call.locals != nullptr) return CallOfFunction::run<Result>(call);
    const Downcall& downcall = tableOf(call.integers);
    std::array<uint64_t, kCount - 2> arguments{};
    std::copy_n(call.integers.begin() + 1, arguments.size(), arguments.begin());
    // Nothing keeps the entry point from here on, and its table goes with it.
    const bool isCritical = downcall.isCritical;
    const Type resultType = downcall.resultType;
    Thread& thread = call.thread;
    CompiledExit exit{.previous = thread.topExit,
                      .record = call.record,
                      .olderFrame = thread.topFrame,
                      .foreignCallee = call.method};
    std::atomic_signal_fence(std::memory_order_release);  // A sample may read it at any moment.
    thread.topExit = &exit;
    if (!isCritical) enterNativeAfterPoll(thread);
    const auto result =
        callC<Result>(reinterpret_cast<const void*>(call.integers.front()), arguments, call.floats);
    if (!isCritical) thread.leaveNative();
    thread.topExit = exit.previous;
    if (thread.exception != nullptr) return Thrown{};
    return widenFromC(resultType, std::bit_cast<uint64_t>(result));
  }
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
