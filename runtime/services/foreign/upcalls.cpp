// Calls from C to a method handle, through java.lang.foreign. A stub is a closure of libffi. It is declared
// to take the argument registers, and then the words of the stack, so that the library's places can be found
// among its arguments whatever the real prototype is.
#include <alloca.h>
#include <ffi.h>
#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <unordered_map>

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

// AArch64 returns a struct in up to four vector registers.
constexpr size_t kMostResultWords = 4;
constexpr size_t kMostReturnBufferBytes = kMostResultWords * 16;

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

class Upcall final : public UpcallStubs::Stub {
 public:
  Upcall(Ref handle, Ref registers)
      : handle_(handle),
        arguments_(placesOf(getField(registers, argumentStorages))),
        results_(placesOf(getField(registers, resultStorages))) {
    for (size_t index = 0; index < arguments_.size(); ++index) {
      argumentTypes_.push_back(parameterTypeOf(getField(handle, handleType), index));
    }
    countRegisters();
    parameters_.assign(integerCount_, &ffi_type_uint64);
    parameters_.insert(parameters_.end(), floatCount_, &ffi_type_double);
    parameters_.insert(parameters_.end(), stackWordsOf(arguments_), &ffi_type_uint64);
    JKILN_CHECK(ffi_prep_cif(&interface_, FFI_DEFAULT_ABI, parameters_.size(), describeResult(),
                             parameters_.data()) == FFI_OK);
    closure_.reset(static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &entry_)));
    if (closure_ == nullptr ||
        ffi_prep_closure_loc(closure_.get(), &interface_, enter, this, entry_) != FFI_OK)
      entry_ = nullptr;
  }

  // Null if there was no memory for it.
  void* entry() const { return entry_; }

 private:
  // AArch64 passes the address for a large result in a register of its own.
  static bool isResultAddress(Place place) {
    return place.kind == Kind::Integer && std::ranges::count(cpu::cArgumentRegisters(), place.index) == 0;
  }

  static size_t positionOfInteger(Place place) {
    const std::span<const uint32_t> integers = cpu::cArgumentRegisters();
    return std::ranges::find(integers, place.index) - integers.begin();
  }

  // libffi sorts each parameter anew at every call, so it is told of no more than it takes to reach the last.
  void countRegisters() {
    for (const Place place : arguments_) {
      if (place.kind == Kind::Integer && !isResultAddress(place))
        integerCount_ = std::max(integerCount_, positionOfInteger(place) + 1);
      if (place.kind == Kind::Float) floatCount_ = std::max<size_t>(floatCount_, place.index + 1);
      if (place.kind == Kind::Stack) integerCount_ = cpu::cArgumentRegisters().size();
    }
  }

  // A struct that comes back in just the registers that the library names.
  ffi_type* describeResult() {
    if (std::ranges::any_of(arguments_, isResultAddress)) {
      std::fill_n(resultWords_.begin(), kMostResultWords, &ffi_type_uint64);
    } else if (results_.empty()) {
      return &ffi_type_void;
    }
    for (size_t index = 0; index < results_.size(); ++index) {
      resultWords_.at(index) = results_[index].kind == Kind::Float ? &ffi_type_double : &ffi_type_uint64;
    }
    return &result_;
  }

  Slot read(Place place, void* const* values, void* result, void* returnBuffer) const {
    if (place.kind == Kind::ReturnBuffer) return reinterpret_cast<uint64_t>(returnBuffer);
    if (isResultAddress(place)) return reinterpret_cast<uint64_t>(result);
    size_t position = integerCount_ + place.index;
    if (place.kind == Kind::Integer) position = positionOfInteger(place);
    if (place.kind == Kind::Stack) position = integerCount_ + floatCount_ + place.index / sizeof(uint64_t);
    return *static_cast<const uint64_t*>(values[position]);
  }

  static void enter(ffi_cif* /*interface*/, void* result, void** values, void* upcall) {
    Thread& thread = currentOrAttachedThread();
    const JavaFloatMode floatMode;
    const JavaScope scope(thread);
    static_cast<const Upcall*>(upcall)->run(thread, static_cast<uint64_t*>(result), values);
  }

  void run(Thread& thread, uint64_t* result, void* const* values) const {
    alignas(16) std::array<char, kMostReturnBufferBytes> returnBuffer{};
    const std::span slots(static_cast<Slot*>(alloca((arguments_.size() + 1) * sizeof(Slot))),
                          arguments_.size() + 1);
    slots[0] = handle_.get();
    for (size_t index = 0; index < arguments_.size(); ++index) {
      slots[index + 1] =
          widenFromC(argumentTypes_[index], read(arguments_[index], values, result, returnBuffer.data()));
    }
    // The handle may close the stub's own arena.
    std::array<Place, kMostResultWords> results{};
    const size_t resultCount = std::ranges::copy(results_, results.begin()).out - results.begin();

    const Throws<Slot> outcome = callMethod(thread, methodOfHandle(handle_.get()), slots);
    // The library catches all that it can, for C has no way to unwind.
    if (outcome.threw()) fatal("an upcall has thrown {}", describeWithBacktrace(takeException(thread)));
    if (resultCount == 1) *result = outcome.value().bits;
    for (size_t index = 0, offset = 0; resultCount > 1 && index < resultCount;
         offset += results[index++].bufferBytes()) {
      std::memcpy(&result[index], &returnBuffer[offset], sizeof(uint64_t));
    }
  }

  Global handle_;
  std::vector<Place> arguments_;
  std::vector<Place> results_;
  std::vector<Type> argumentTypes_;

  size_t integerCount_ = 0;
  size_t floatCount_ = 0;
  std::vector<ffi_type*> parameters_;
  std::array<ffi_type*, kMostResultWords + 1> resultWords_{};
  ffi_type result_{.type = FFI_TYPE_STRUCT, .elements = resultWords_.data()};
  ffi_cif interface_{.abi = FFI_DEFAULT_ABI};
  std::unique_ptr<ffi_closure, decltype(&ffi_closure_free)> closure_{nullptr, ffi_closure_free};
  void* entry_ = nullptr;
};

Throws<int64_t> makeStub(Thread& thread, Handle handle, Handle /*abi*/, Handle registers) {
  auto upcall = std::make_unique<Upcall>(handle.get(), registers.get());
  const auto entry = reinterpret_cast<int64_t>(upcall->entry());
  if (entry == 0) return throwNew(thread, "java/lang/OutOfMemoryError", "Failed to allocate upcall stub");
  UpcallStubs& stubs = the<UpcallStubs>();
  const MutexLock lock(stubs.mutex);
  stubs.byEntry.emplace(entry, std::move(upcall));
  return entry;
}

bool freeStub(Thread& /*thread*/, int64_t entry) {
  UpcallStubs& stubs = the<UpcallStubs>();
  const MutexLock lock(stubs.mutex);
  return stubs.byEntry.erase(entry) != 0;
}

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
