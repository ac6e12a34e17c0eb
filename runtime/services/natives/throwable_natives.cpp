// The natives of Throwable and its stack trace.

#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/strings.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

constexpr std::string_view kThrowable = "java/lang/Throwable";
constexpr std::string_view kElement = "java/lang/StackTraceElement";

Ref fillInStackTrace(Thread& thread, Handle self, int32_t /*unused*/) {
  fillInBacktrace(thread, self);
  return self.get();
}

Throws<> initStackTraceElements(Thread& thread, Handle elements, Handle throwable) {
  if (!elements || !throwable) return throwNullPointer(thread);
  // Another thread may give the throwable a new backtrace at any time.
  const Local backtrace(thread, backtraceOf(throwable.get()));
  return expandBacktrace(thread, elements, backtrace);
}

Throws<Ref> getExtendedNullPointerMessage(Thread& thread, Handle self) {
  const std::optional<std::string> message = explainNullPointer(self.get());
  if (!message) return Ref();
  return newString(thread, *message);
}

constexpr std::array kNatives = {
    native<fillInStackTrace>(kThrowable, "fillInStackTrace"),
    native<initStackTraceElements>(kElement, "initStackTraceElements",
                                   "([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V"),
    native<getExtendedNullPointerMessage>("java/lang/NullPointerException", "getExtendedNPEMessage"),
};
const NativeTable table(kNatives);

}  // namespace

}  // namespace jkiln
