#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/throws.h"
#include "runtime/code/stack_snapshot.h"
#include "runtime/model/class.h"

// Backtraces and stack traces. Nothing here runs Java code, but to initialize StackTraceElement.
namespace jkiln {

// Records the thread's stack in the throwable, less the frames that are constructing it. If the heap has no
// room the throwable gets no trace, and nothing is thrown.
void fillInBacktrace(Thread& thread, Handle throwable);
Ref backtraceOf(Ref throwable);
// Which value was null, by the instruction at which the NullPointerException was made.
std::optional<std::string> explainNullPointer(Ref exception);

// Fills in each of the StackTraceElements from a throwable's backtrace, which may be null.
Throws<> expandBacktrace(Thread& thread, Handle elements, Handle backtrace);

// A throwable with no backtrace, made without its constructor, as where the stack or the heap is exhausted.
// An empty message is null. The class is not initialized.
Throws<Ref> newBareThrowable(Thread& thread, Class* klass, std::string_view message = {});
// Does to that what the constructor of Throwable would, which is initialized.
void initializeThrowable(Thread& thread, Handle throwable);
// Gives a throwable room for a backtrace ahead of need, which fillInReservedBacktrace uses. That allocates
// nothing, and does nothing if there is no such room.
Throws<> reserveBacktrace(Thread& thread, Handle throwable);
void fillInReservedBacktrace(const Thread& thread, Ref throwable);

// "java.lang.Error: message", as Throwable.toString has it by default.
std::string describeThrowable(Ref throwable);
// That line, the backtrace and the causes, for when the library cannot be asked to print them.
std::string describeWithBacktrace(Ref throwable);

// A StackTraceElement[].
Throws<Ref> newStackTrace(Thread& thread, std::span<const StackEntry> entries);
Throws<> fillInStackTraceElement(Thread& thread, Handle element, StackEntry entry);
// "java.lang.Thread.run(Thread.java:833)".
std::string describeStackEntry(StackEntry entry);

}  // namespace jkiln
