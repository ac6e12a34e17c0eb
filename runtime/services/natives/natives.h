#pragma once

#include <array>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "runtime/heap/object.h"
#include "runtime/model/class.h"
#include "runtime/model/slot.h"
#include "runtime/threads/thread.h"

// Native methods that the VM implements itself, with no JNI between. Each is a plain function:
//
//   Throws<Ref> getSuperclass(Thread& thread, Class* self);
//   constexpr std::array kNatives = {native<getSuperclass>("java/lang/Class", "getSuperclass")};
//   const NativeTable table(kNatives);
//
// After the Thread& come the receiver, if there is one, and the arguments: a Handle for a reference, a Class*
// for a java.lang.Class (null stays null), and bool, int32_t, int64_t, float, double and so on. The result is
// void, a primitive, a Ref or a Class*, or a Throws of one.
namespace jkiln {

struct NativeSignature;

struct NativeEntry {
  std::string_view className;
  std::string_view name;
  std::string_view descriptor;  // Empty if the name is not overloaded.
  NativeFunction function;
  // For a native that compiled code can call faster than through `function`: see native_entries.h.
  const void* (*entryFor)(const Method& method, const NativeSignature& signature) = nullptr;
};

// Adds natives to the VM's own, which win over any that a library of the JDK exports or registers.
class NativeTable {
 public:
  explicit NativeTable(std::span<const NativeEntry> entries) noexcept
      : entries_(entries), next_(std::exchange(first, this)) {}

  // Null if the VM has no implementation of this method of a boot class.
  static const NativeEntry* find(const Method& method);

 private:
  static inline constinit const NativeTable* first = nullptr;

  std::span<const NativeEntry> entries_;
  const NativeTable* next_;
};

// Finds the body of a native method, the VM's or a library's, and stores it in the method. Its frame is the
// newest. Throws UnsatisfiedLinkError.
Throws<NativeFunction> bindNative(Thread& thread, Method* method);

// For a native whose work this VM does not need, whatever its arguments.
inline void doNothing(Thread& /*thread*/) {}

template <auto kValue>
auto constant(Thread& /*thread*/) {
  return kValue;
}

namespace detail {

template <typename T>
T takeArgument(Slot*& next) {
  const Slot& slot = *next;
  next += std::is_arithmetic_v<T> && sizeof(T) == sizeof(int64_t) ? 2 : 1;
  if constexpr (std::is_same_v<T, Handle>) {
    return slot.asHandle();
  } else if constexpr (std::is_same_v<T, Class*>) {
    return slot.object == nullptr ? nullptr : classOfMirror(slot.object);
  } else if constexpr (std::is_same_v<T, float>) {
    return slot.asFloat();
  } else if constexpr (std::is_same_v<T, double>) {
    return slot.asDouble();
  } else if constexpr (std::is_same_v<T, bool>) {
    return slot.asInt() != 0;
  } else {
    return static_cast<T>(slot.bits);
  }
}

inline Throws<Slot> toResult(Slot value) { return value; }
inline Throws<Slot> toResult(Class* klass) { return Slot(klass == nullptr ? nullptr : klass->mirror); }
template <typename T>
Throws<Slot> toResult(Throws<T> result) {
  if (result.threw()) return Thrown{};
  if constexpr (std::is_void_v<T>) {
    return Slot(0);
  } else {
    return toResult(result.value());
  }
}

template <auto kFunction>
struct NativeAdapter;

template <typename Result, typename... Args, Result (*kFunction)(Thread&, Args...)>
struct NativeAdapter<kFunction> {
  // Braces evaluate their elements in order, which parentheses do not promise.
  struct Invocation {
    Throws<Slot> result = Slot(0);

    explicit Invocation(Thread& thread, Args... arguments) {
      if constexpr (std::is_void_v<Result>) {
        kFunction(thread, arguments...);
      } else {
        result = toResult(kFunction(thread, arguments...));
      }
    }
  };

  static Throws<Slot> call(Thread& thread, Method* /*method*/, [[maybe_unused]] Slot* next) {
    return Invocation{thread, takeArgument<Args>(next)...}.result;
  }
};

}  // namespace detail

template <auto kFunction>
constexpr NativeEntry native(std::string_view className, std::string_view name,
                             std::string_view descriptor = {}) {
  return {.className = className,
          .name = name,
          .descriptor = descriptor,
          .function = &detail::NativeAdapter<kFunction>::call};
}

}  // namespace jkiln
