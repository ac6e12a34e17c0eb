// Binding native methods, and calling those that lie in libraries.
#include <alloca.h>
#include <dlfcn.h>
#include <ffi.h>

#include <array>
#include <mutex>

#include "classfile/modified_utf8.h"
#include "runtime/execution/calls.h"
#include "runtime/execution/exceptions.h"
#include "runtime/heap/strings.h"
#include "runtime/jdk/jni/environment.h"
#include "runtime/jdk/libraries.h"
#include "runtime/jdk/natives.h"
#include "runtime/jdk/unimplemented.h"
#include "runtime/loading/loading.h"

namespace jkiln {
namespace {

using classfile::Type;

constinit KnownMethod findNative("java/lang/ClassLoader", "findNative",
                                 "(Ljava/lang/ClassLoader;Ljava/lang/String;)J");

// Both System V and AAPCS64 pass at least this many arguments in registers, and count the two kinds apart.
// A call that fits needs no libffi, which would take several times as long.
constexpr size_t kIntegerRegisters = 6;
constexpr size_t kFloatRegisters = 8;
// The JNIEnv, and the receiver or the class.
constexpr size_t kLeadingArguments = 2;

// A method's Method::nativeData. It lives in the arena of its class.
struct ForeignCall {
  std::atomic<void*> function;
  std::span<Type> parameters;  // Without the leading arguments.
  bool fitsInRegisters;
  ffi_cif interface;
};

bool isFloating(Type type) { return type == Type::Float || type == Type::Double; }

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

ForeignCall* prepareCall(const Method* method) {
  Arena& arena = arenaOf(method->holder);
  auto* call = arena.create<ForeignCall>();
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
Slot callInRegisters(const ForeignCall& call, Type returnType, const Slot* values) {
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
  const auto invoke = [&]<typename Result> [[clang::no_sanitize("function")]] (Result /*kind*/) -> Slot {
    using Function = Result (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, double, double,
                                double, double, double, double, double, double);
    return reinterpret_cast<Function>(call.function.load(std::memory_order_relaxed))(
        i[0], i[1], i[2], i[3], i[4], i[5], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]);
  };
  return isFloating(returnType) ? invoke(double{}) : invoke(uint64_t{});
}

Slot callThroughFfi(ForeignCall& call, Slot* values) {
  auto** addresses = static_cast<void**>(alloca(call.interface.nargs * sizeof(void*)));
  for (unsigned index = 0; index < call.interface.nargs; ++index) {
    addresses[index] = &values[index];
  }
  Slot result(0);
  ffi_call(&call.interface, FFI_FN(call.function.load(std::memory_order_relaxed)), &result, addresses);
  return result;
}

// C leaves the upper bits of a narrow result undefined.
Slot toJavaResult(Type type, Slot result) {
  switch (type) {
    case Type::Boolean: return static_cast<jboolean>(result.bits) != 0;
    case Type::Byte: return static_cast<jbyte>(result.bits);
    case Type::Char: return static_cast<jchar>(result.bits);
    case Type::Short: return static_cast<jshort>(result.bits);
    case Type::Reference: return handleOf(reinterpret_cast<jobject>(result.bits));
    default: return result;
  }
}

Slot addressValue(const void* address) { return reinterpret_cast<uintptr_t>(address); }

// The NativeFunction of every method that lies in a library.
Throws<Slot> callForeign(Thread& thread, Method* method, Slot* arguments) {
  ForeignCall& call = *static_cast<ForeignCall*>(method->nativeData.load(std::memory_order_acquire));
  JniEnvironment& env = *thread.jni;
  const size_t olderFrames = env.locals.frameCount();
  env.locals.pushFrame();
  const size_t olderFixedFrames = std::exchange(env.fixedFrameCount, olderFrames + 1);

  auto* values = static_cast<Slot*>(alloca(call.interface.nargs * sizeof(Slot)));
  Slot* next = values;
  *next++ = addressValue(static_cast<JNIEnv*>(&env));
  // The callee may delete any of its references, so it is never handed the class's own root.
  *next++ =
      method->isStatic() ? addressValue(env.locals.add(method->holder->mirror)) : addressValue(arguments++);
  for (const Type type : call.parameters) {
    *next++ = type == Type::Reference && arguments->object != nullptr ? addressValue(arguments) : *arguments;
    arguments += classfile::slotCount(type);
  }

  Slot result;
  {
    const NativeScope native(thread);
    result = call.fitsInRegisters ? callInRegisters(call, method->returnType, values)
                                  : callThroughFfi(call, values);
  }
  const bool threw = thread.exception != nullptr;
  if (!threw) result = toJavaResult(method->returnType, result);
  env.locals.popFramesTo(olderFrames);
  env.fixedFrameCount = olderFixedFrames;
  if (threw) return Thrown{};
  return result;
}

// "Resolving Native Method Names" in the JNI specification.
std::string mangle(std::string_view name) {
  std::string mangled;
  for (const char16_t unit : classfile::toUtf16(name)) {
    const bool isPlain =
        (unit >= '0' && unit <= '9') || (unit >= 'a' && unit <= 'z') || (unit >= 'A' && unit <= 'Z');
    switch (unit) {
      case '/': mangled += "_"; break;
      case '_': mangled += "_1"; break;
      case ';': mangled += "_2"; break;
      case '[': mangled += "_3"; break;
      default: mangled += isPlain ? std::string(1, unit) : fmt::format("_0{:04x}", uint16_t{unit});
    }
  }
  return mangled;
}

// Null if no library of the method's loader has it.
Throws<void*> findInLibraries(Thread& thread, const Method* method) {
  const std::string_view descriptor = method->descriptor();
  const std::string shortName = "Java_" + mangle(method->holder->name) + "_" + mangle(method->name());
  const std::array names = {shortName,
                            shortName + "__" + mangle(descriptor.substr(1, descriptor.find(')') - 1))};
  if (method->holder->loader == bootLoader()) {
    for (const std::string& name : names) {
      if (void* function = dlsym(javaLibrary(), name.c_str())) return function;
    }
  }
  for (const std::string& name : names) {
    const Local text(thread, TRY(newString(thread, name)));
    const Slot address = TRY(call(thread, findNative, loaderObject(method->holder->loader), text));
    if (address.bits != 0) return reinterpret_cast<void*>(address.bits);
  }
  return nullptr;
}

}  // namespace

NativeFunction NativeTable::find(const Method& method) {
  if (method.holder->loader != bootLoader()) return nullptr;
  for (const NativeTable* table = first; table != nullptr; table = table->next_) {
    for (const NativeEntry& entry : table->entries_) {
      if (entry.name == method.name() && entry.className == method.holder->name &&
          (entry.descriptor.empty() || entry.descriptor == method.descriptor())) {
        return entry.function;
      }
    }
  }
  return nullptr;
}

void registerNative(Method* method, void* function) {
  static constinit std::mutex mutex;
  if (NativeTable::find(*method) != nullptr) return;
  const std::scoped_lock lock(mutex);
  if (function == nullptr) {
    method->native = nullptr;
    return;
  }
  auto* call = static_cast<ForeignCall*>(method->nativeData.load());
  if (call == nullptr) call = prepareCall(method);
  call->function = function;
  method->nativeData = call;
  method->native = callForeign;
}

Throws<NativeFunction> bindNative(Thread& thread, Method* method) {
  if (const NativeFunction own = NativeTable::find(*method)) {
    method->native = own;
    return own;
  }
  void* function = TRY(findInLibraries(thread, method));
  if (function == nullptr) {
    return throwFormatted(
        thread, "java/lang/UnsatisfiedLinkError", "'{}'{}",
        classfile::readableMethod(method->holder->name, method->name(), method->descriptor()),
        whyUnimplemented(method->holder->name));
  }
  registerNative(method, function);
  return NativeFunction(callForeign);
}

}  // namespace jkiln
