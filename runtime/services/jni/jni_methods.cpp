#include "runtime/services/jni/jni_methods.h"

#include <alloca.h>
#include <ffi.h>

#include <array>
#include <mutex>

#include "runtime/core/execution/native_entries.h"
#include "runtime/model/class_space.h"
#include "runtime/services/jni/c_calls.h"
#include "runtime/services/jni/environment.h"
#include "runtime/services/jni/jni_state.h"

namespace jkiln {
namespace {

using classfile::Type;

// Both System V and AAPCS64 pass at least this many integers in registers, and kFloatRegisters floats
// beside them. A call that fits needs no libffi, which would take several times as long.
constexpr size_t kIntegerRegisters = 6;
// The JNIEnv, and the receiver or the class.
constexpr size_t kLeadingArguments = 2;

// A method's Method::nativeData. It lives in the arena of its class.
struct LibraryCall {
  std::atomic<void*> function;
  NativeSignature signature;   // If the method has an entry.
  std::span<Type> parameters;  // Without the leading arguments.
  bool fitsInRegisters;
  ffi_cif interface;
};

ffi_type* ffiTypeOf(Type type) {
  switch (type) {
    case Type::Void: return &ffi_type_void;
    case Type::Boolean: return &ffi_type_uint8;
    case Type::Byte: return &ffi_type_sint8;
    case Type::Char: return &ffi_type_uint16;
    case Type::Short: return &ffi_type_sint16;
    case Type::Int: return &ffi_type_sint32;
    case Type::Float: return &ffi_type_float;
    case Type::Long: return &ffi_type_sint64;
    case Type::Double: return &ffi_type_double;
    case Type::Reference: return &ffi_type_pointer;
  }
  std::unreachable();
}

LibraryCall* prepareCall(const Method* method) {
  MetadataArena& arena = arenaOf(method->holder);
  auto* call = arena.create<LibraryCall>();
  call->parameters = arena.allocateArray<Type>(classfile::parameterCount(method->descriptor()));
  const std::span<ffi_type*> types =
      arena.allocateArray<ffi_type*>(kLeadingArguments + call->parameters.size());
  types[0] = types[1] = &ffi_type_pointer;
  size_t count = 0;
  size_t floatCount = 0;
  for (const std::string_view parameter : classfile::Parameters(method->descriptor())) {
    const Type type = classfile::typeOf(parameter);
    types[kLeadingArguments + count] = ffiTypeOf(type);
    call->parameters[count++] = type;
    floatCount += isFloating(type) ? 1 : 0;
  }
  call->fitsInRegisters = floatCount <= kFloatRegisters && types.size() - floatCount <= kIntegerRegisters;
  JKILN_CHECK(ffi_prep_cif(&call->interface, FFI_DEFAULT_ABI, types.size(), ffiTypeOf(method->returnType),
                           types.data()) == FFI_OK);
  return call;
}

// `values` holds one word for each argument of the C function, a narrow one in its low bytes.
Slot callInRegisters(const LibraryCall& call, Type returnType, const Slot* values) {
  std::array<uint64_t, kIntegerRegisters> i = {values[0].bits, values[1].bits};
  std::array<double, kFloatRegisters> f = {};
  size_t integerCount = kLeadingArguments;
  size_t floatCount = 0;
  values += kLeadingArguments;
  for (const Type type : call.parameters) {
    if (isFloating(type)) {
      f[floatCount++] = values++->asDouble();
    } else {
      i[integerCount++] = values++->bits;
    }
  }
  const void* function = call.function.load(std::memory_order_relaxed);
  if (isFloating(returnType)) return callC<double>(function, i, f);
  return callC<uint64_t>(function, i, f);
}

Slot callThroughFfi(LibraryCall& call, Slot* values) {
  auto** addresses = static_cast<void**>(alloca(call.interface.nargs * sizeof(void*)));
  for (unsigned index = 0; index < call.interface.nargs; ++index) {
    addresses[index] = &values[index];
  }
  Slot result(0);
  ffi_call(&call.interface, FFI_FN(call.function.load(std::memory_order_relaxed)), &result, addresses);
  return result;
}

[[gnu::always_inline]] inline Slot toJavaResult(Type type, Slot result) {
  if (type == Type::Reference) return handleOf(reinterpret_cast<jobject>(result.bits));
  return widenFromC(type, result);
}

uint64_t addressValue(const void* address) { return reinterpret_cast<uintptr_t>(address); }

// What surrounds the call of a JNI function: its frame of local references, and the Native state.
class JniScope {
 public:
  // The callee may delete any of its references, so it is never handed the class's own root.
  [[gnu::always_inline]] JniScope(Thread& thread, const Method& method)
      : thread_(thread), env_(*thread.jni), mirror_(thread, method.holder->mirror) {
    env_.locals.beginCall();
  }
  JniScope(const JniScope&) = delete;
  JniScope& operator=(const JniScope&) = delete;
  [[gnu::always_inline]] ~JniScope() { env_.locals.endCall(); }

  uint64_t environment() const { return addressValue(static_cast<JNIEnv*>(&env_)); }
  uint64_t mirror() { return addressValue(&mirror_.slot()); }

  template <typename Invoke>
  [[gnu::always_inline]] Throws<Slot> run(Type returnType, Invoke invoke) {
    enterNativeAfterPoll(thread_);
    const Slot result = invoke();
    thread_.leaveNative();
    thread_.stopIfSuspended();
    if (thread_.exception != nullptr) return Thrown{};
    return toJavaResult(returnType, result);
  }

 private:
  Thread& thread_;
  JniEnvironment& env_;
  Local mirror_;
};

// The NativeFunction of every method that lies in a library.
Throws<Slot> callLibrary(Thread& thread, Method* method, Slot* arguments) {
  LibraryCall& call = *static_cast<LibraryCall*>(method->nativeData.load(std::memory_order_acquire));
  JniScope scope(thread, *method);
  auto* values = static_cast<Slot*>(alloca(call.interface.nargs * sizeof(Slot)));
  Slot* next = values;
  *next++ = scope.environment();
  *next++ = method->isStatic() ? scope.mirror() : addressValue(arguments++);
  for (const Type type : call.parameters) {
    *next++ = type == Type::Reference && arguments->object != nullptr ? addressValue(arguments) : *arguments;
    arguments += classfile::slotCount(type);
  }
  return scope.run(method->returnType, [&] {
    return call.fitsInRegisters ? callInRegisters(call, method->returnType, values)
                                : callThroughFfi(call, values);
  });
}

// The same for compiled code, whose floats are already where C expects them.
template <bool kIsStatic>
struct CallOfLibrary : CallWithFrame {
  template <typename Result, size_t kIntegerCount>
  [[gnu::always_inline]] static Throws<Slot> run(const NativeCall<kIntegerCount>& call) {
    const auto& library = call.template data<LibraryCall>();
    std::array<uint64_t, kIntegerCount> integers = call.integers;
#pragma clang loop unroll(full)
    for (size_t index = 0; index < kIntegerCount; ++index) {
      if (!library.signature.isReference(index)) continue;
      Slot* local = call.locals + library.signature.integerSlots[index];
      *local = integers[index];
      if (integers[index] != 0) integers[index] = addressValue(local);
    }
    const NativeActivation activation(call);
    JniScope scope(call.thread, *call.method);
    const void* function = library.function.load(std::memory_order_relaxed);
    return scope.run(call.method->returnType, [&] [[gnu::always_inline]] () -> Slot {
      if constexpr (kIsStatic) {
        return callC<Result>(function, integers, call.floats, scope.environment(), scope.mirror());
      } else {
        return callC<Result>(function, integers, call.floats, scope.environment());
      }
    });
  }
};

}  // namespace

NativeFunction bindToLibrary(Method* method, void* function) {
  bodyOf(*method);
  const std::optional<NativeSignature> signature = NativeSignature::of(method);
  const MutexLock lock(the<Jni>().bindingMutex);
  auto* call = static_cast<LibraryCall*>(method->nativeData.load());
  if (call == nullptr) {
    call = prepareCall(method);
    call->signature = signature.value_or(NativeSignature());
  }
  call->function = function;
  method->nativeData = call;
  method->native = callLibrary;
  if (signature) {
    method->entry = method->isStatic() ? nativeEntryFor<CallOfLibrary<true>>(*method, *signature)
                                       : nativeEntryFor<CallOfLibrary<false>, 1>(*method, *signature);
  }
  return callLibrary;
}

// The function stays, for a call that has already begun.
void unbindFromLibrary(Method* method) {
  const MutexLock lock(the<Jni>().bindingMutex);
  method->entry = addressOf(jkilnInterpreterEntry);
  method->native = nullptr;
}

}  // namespace jkiln
