// Calls from C to a method handle, through java.lang.foreign.
#include <alloca.h>
#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "runtime/base/float_mode.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/library/method_handles.h"
#include "runtime/services/foreign/places.h"
#include "runtime/services/foreign/upcall_stubs.h"
#include "runtime/services/jni/c_calls.h"
#include "runtime/services/natives/natives.h"
#include "runtime/threads/thread_list.h"

namespace jkiln {
namespace {

using classfile::Type;
using Kind = Place::Kind;

constexpr std::string_view kRegisters = "jdk/internal/foreign/abi/UpcallLinker$CallRegs";
constexpr std::string_view kStorages = "[Ljdk/internal/foreign/abi/VMStorage;";
constinit const KnownField argumentStorages(kRegisters, "argRegs", kStorages);
constinit const KnownField resultStorages(kRegisters, "retRegs", kStorages);
constinit const KnownField handleType("java/lang/invoke/MethodHandle", "type",
                                      "Ljava/lang/invoke/MethodType;");

// A thread that C has started stays attached from its first upcall until it ends.
Thread& currentOrAttachedThread() {
  if (Thread* thread = Thread::current()) return *thread;
  static const pthread_key_t detachAtExit = [] {
    pthread_key_t key{};
    JKILN_CHECK(pthread_key_create(&key, [](void* thread) {
                  if (thread == Thread::current() && !the<ThreadList>().isStoppedForGood)
                    detachJavaThread(*Thread::current());
                }) == 0);
    return key;
  }();
  Thread* thread = attachJavaThread("", nullptr, /*isDaemon=*/true);
  if (thread == nullptr) fatal("cannot attach a thread for an upcall");
  pthread_setspecific(detachAtExit, thread);
  return *thread;
}

class Upcall final : public UpcallStubs::Target {
 public:
  Upcall(Ref handle, Ref registers) : handle_(handle), results_(getField(registers, resultStorages)) {
    const Ref type = getField(handle, handleType);
    for (const Place place : placesOf(getField(registers, argumentStorages))) {
      arguments_.push_back({place, parameterTypeOf(type, arguments_.size())});
    }
  }

  void run(CRegisters& registers, const uint64_t* stack) const override {
    Thread& thread = currentOrAttachedThread();
    const JavaFloatMode floatMode(JavaFloatMode::Within::JavaCode);
    const JavaScope scope(thread);

    alignas(16) std::array<char, ResultPlaces::kMostBufferBytes> returnBuffer{};
    const size_t count = arguments_.size() + 1;
    const std::span slots(static_cast<Slot*>(alloca(count * sizeof(Slot))), count);
    Slot* next = slots.data();
    *next++ = handle_.get();
    for (const auto& [place, type] : arguments_) {
      if (place.kind == Kind::ReturnBuffer) {
        *next++ = reinterpret_cast<uint64_t>(returnBuffer.data());
      } else {
        *next++ = widenFromC(
            type, place.kind == Kind::Stack ? stack[place.index / sizeof(uint64_t)] : registers.at(place));
      }
    }
    // The handle may close the stub's own arena.
    const ResultPlaces results = results_;

    const Throws<Slot> outcome = callMethod(thread, methodOfHandle(handle_.get()), slots);
    // The library catches all that it can, for C has no way to unwind.
    if (outcome.threw()) fatal("an upcall has thrown {}", describeWithBacktrace(takeException(thread)));
    if (results.count() == 1) {
      registers.at(results.first()) = outcome.value().bits;
    } else {
      results.forEach([&](Place place, size_t offset) {
        std::memcpy(&registers.at(place), &returnBuffer[offset], sizeof(uint64_t));
      });
    }
  }

 private:
  struct Argument {
    Place place;
    Type type;
  };

  Global handle_;
  std::vector<Argument> arguments_;
  ResultPlaces results_;
};

Throws<int64_t> makeStub(Thread& thread, Handle handle, Handle /*abi*/, Handle registers) {
  const uintptr_t function = the<UpcallStubs>().add(std::make_unique<Upcall>(handle.get(), registers.get()));
  if (function == 0) return throwNew(thread, "java/lang/OutOfMemoryError", "Failed to allocate upcall stub");
  return static_cast<int64_t>(function);
}

bool freeStub(Thread& /*thread*/, int64_t function) { return the<UpcallStubs>().remove(function); }

constexpr std::string_view kLinker = "jdk/internal/foreign/abi/UpcallLinker";
constexpr std::string_view kStubs = "jdk/internal/foreign/abi/UpcallStubs";

constexpr std::array kNatives = {
    native<doNothing>(kLinker, "registerNatives"),
    native<makeStub>(kLinker, "makeUpcallStub"),
    native<doNothing>(kStubs, "registerNatives"),
    native<freeStub>(kStubs, "freeUpcallStub0"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
