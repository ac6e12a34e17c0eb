#include "runtime/core/execution/exceptions.h"

#include <algorithm>
#include <array>

#include <fmt/compile.h>

#include "runtime/code/hooks.h"
#include "runtime/code/witness.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/objects/strings.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/library/scoped_values.h"
#include "runtime/model/modules.h"

namespace jkiln {
namespace {

constexpr std::string_view kPlainConstructor = "()V";
constexpr std::string_view kMessageConstructor = "(Ljava/lang/String;)V";

constinit const KnownClass stackOverflowError("java/lang/StackOverflowError");
constinit const KnownField throwableCause("java/lang/Throwable", "cause", "Ljava/lang/Throwable;");
constinit const KnownField extendedMessageState("java/lang/NullPointerException", "extendedMessageState",
                                                "I");

// Where exceptions are thrown by the million, looking the constructor up each time would show.
constinit const KnownMethod newNullPointer("java/lang/NullPointerException", "<init>", kPlainConstructor);
constinit const KnownMethod newIndexOutOfBounds("java/lang/ArrayIndexOutOfBoundsException", "<init>",
                                                kMessageConstructor);
constinit const KnownMethod newArithmetic("java/lang/ArithmeticException", "<init>", kMessageConstructor);
constinit const KnownMethod newClassCast("java/lang/ClassCastException", "<init>", kMessageConstructor);

Thrown throwConstructed(Thread& thread, const KnownMethod& constructor) {
  return throwObject(thread, TRY(construct(thread, constructor)));
}

Thrown throwConstructed(Thread& thread, const KnownMethod& constructor, std::string_view message,
                        Handle cause = {}) {
  const Local text(thread, TRY(newString(thread, message)));
  const Ref throwable = TRY(construct(thread, constructor, text));
  // Not through initCause, which some constructors rule out.
  if (cause) throwable->storeRef(throwableCause.offset(), cause.get());
  return throwObject(thread, throwable);
}

// The constructors of these classes only set fields, and would take as long as all the rest. An agent may
// have changed them, or be watching them, and the Flight Recorder counts exceptions in them.
bool maySkipConstructors() { return hooksFor(Hook::Threads) == nullptr && !isWitnessed(Topic::Exceptions); }

Throws<Ref> newUnconstructed(Thread& thread, const KnownMethod& constructor, std::string_view message) {
  const Local throwable(thread, TRY(newBareThrowable(thread, TRY(constructor.get(thread))->holder, message)));
  initializeThrowable(thread, throwable);
  return throwable.get();
}

Thrown throwForCheck(Thread& thread, const KnownMethod& constructor, std::string_view message) {
  if (!maySkipConstructors()) return throwConstructed(thread, constructor, message);
  return throwObject(thread, TRY(newUnconstructed(thread, constructor, message)));
}

}  // namespace

Thrown throwNew(Thread& thread, std::string_view className) {
  thread.exception = nullptr;
  KnownMethod constructor(className, "<init>", kPlainConstructor);
  return throwConstructed(thread, constructor);
}

Thrown throwNew(Thread& thread, std::string_view className, std::string_view message, Handle cause) {
  thread.exception = nullptr;
  KnownMethod constructor(className, "<init>", kMessageConstructor);
  return throwConstructed(thread, constructor, message, cause);
}

Thrown throwObject(Thread& thread, Ref throwable) {
  thread.exception = throwable.get();
  return {};
}

Ref takeException(Thread& thread) { return std::exchange(thread.exception, nullptr); }

bool isPending(const Thread& thread, std::string_view className) {
  return KnownClass(className).isInstance(thread.exception);
}

Thrown throwNullPointer(Thread& thread) {
  if (!maySkipConstructors()) return throwConstructed(thread, newNullPointer);
  constexpr int32_t kNotYetComputed = 1;
  const Ref exception = TRY(newUnconstructed(thread, newNullPointer, {}));
  exception->store<int32_t>(extendedMessageState.offset(), kNotYetComputed);
  return throwObject(thread, exception);
}

Thrown throwIndexOutOfBounds(Thread& thread, int32_t index, int32_t length) {
  std::array<char, 64> text;
  char* end = fmt::format_to(text.data(), FMT_COMPILE("Index {} out of bounds for length {}"), index, length);
  return throwForCheck(thread, newIndexOutOfBounds, {text.data(), end});
}

Thrown throwDivisionByZero(Thread& thread) { return throwForCheck(thread, newArithmetic, "/ by zero"); }

Thrown throwClassCast(Thread& thread, const Class* actual, const Class* wanted) {
  return throwForCheck(thread, newClassCast,
                       fmt::format("class {} cannot be cast to class {} ({})", actual->javaName(),
                                   wanted->javaName(), describeOrigins(actual, wanted)));
}

Thrown throwArrayStore(Thread& thread, const Class* valueClass) {
  return throwNew(thread, "java/lang/ArrayStoreException", valueClass->javaName());
}

Thrown throwIllegalMonitorState(Thread& thread) {
  return throwNew(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

// There is no stack left to run a constructor on.
Thrown throwStackOverflow(Thread& thread) {
  forgetScopedValueBindings(thread);
  const Local error(thread, TRY(newBareThrowable(thread, TRY(loadKnown(thread, stackOverflowError)))));
  fillInBacktrace(thread, error);
  return throwObject(thread, error.get());
}

}  // namespace jkiln
