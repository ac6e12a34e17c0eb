#pragma once

#include "runtime/services/natives/natives.h"

namespace jkiln::jfr {

namespace detail {

template <auto kFunction>
Throws<Slot> skipReceiver(Thread& thread, Method* method, Slot* arguments) {
  return jkiln::detail::NativeAdapter<kFunction>::call(thread, method,
                                                       method->isStatic() ? arguments : arguments + 1);
}

}  // namespace detail

// A native of jdk.jfr.internal.JVM. In older releases most have a receiver, which the function is not given.
template <auto kFunction>
constexpr NativeEntry jvmNative(std::string_view name, std::string_view descriptor = {}) {
  return {.className = "jdk/jfr/internal/JVM",
          .name = name,
          .descriptor = descriptor,
          .function = &detail::skipReceiver<kFunction>};
}

}  // namespace jkiln::jfr
