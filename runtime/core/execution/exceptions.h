#pragma once

#include <string_view>

#include <fmt/core.h>

#include "runtime/base/throws.h"
#include "runtime/model/handle.h"

// Raising Java exceptions from C++. If making one fails, that failure is what is pending.
namespace jkiln {

class Thread;
struct Class;

// Internal names, such as "java/lang/InternalError", of classes of the boot loader.
Thrown throwNew(Thread& thread, std::string_view className);
Thrown throwNew(Thread& thread, std::string_view className, std::string_view message, Handle cause = {});

template <typename... Args>
Thrown throwFormatted(Thread& thread, std::string_view className, fmt::format_string<Args...> format,
                      Args&&... arguments) {
  return throwNew(thread, className, fmt::vformat(format, fmt::make_format_args(arguments...)));
}

Thrown throwObject(Thread& thread, Ref throwable);
// Clears the pending exception and returns it.
Ref takeException(Thread& thread);
// Whether the pending exception is an instance of that class of the boot loader.
bool isPending(const Thread& thread, std::string_view className);

// What instructions throw, worded as HotSpot words it.
Thrown throwNullPointer(Thread& thread);
Thrown throwIndexOutOfBounds(Thread& thread, int32_t index, int32_t length);
Thrown throwDivisionByZero(Thread& thread);
Thrown throwClassCast(Thread& thread, const Class* actual, const Class* wanted);
Thrown throwArrayStore(Thread& thread, const Class* valueClass);
Thrown throwIllegalMonitorState(Thread& thread);
Thrown throwStackOverflow(Thread& thread);

}  // namespace jkiln
