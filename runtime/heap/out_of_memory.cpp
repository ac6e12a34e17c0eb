#include <unistd.h>

#include <array>
#include <atomic>

#include "runtime/execution/exceptions.h"
#include "runtime/heap/collection_lock.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/memory.h"
#include "runtime/jdk/scoped_values.h"
#include "runtime/jdk/throwables.h"
#include "runtime/loading/known.h"
#include "runtime/support/options.h"
#include "runtime/support/os.h"
#include "runtime/threads/thread.h"

namespace jkiln {
namespace {

constexpr const char* kMessage = "Java heap space";

constinit KnownClass errorClass("java/lang/OutOfMemoryError");

// The first errors of a full heap are each thrown once, with a stack trace. The later ones are one object.
std::array<Global, 4> tracedErrors;
std::atomic<size_t> tracedErrorsUsed = 0;
Global sharedError;
std::atomic<bool> isPrepared = false;

// True only where a large array has failed, so a failure to make the error does not come here again.
bool hasRoomForNewError() {
  const MemoryUsage usage = heapFigures().whole;
  return usage.maxBytes - usage.usedBytes > usage.maxBytes / 64 + 256 * kKiB;
}

}  // namespace

Throws<> prepareOutOfMemoryErrors(Thread& thread) {
  Class* klass = TRY(errorClass.initialize(thread));
  sharedError = Global(TRY(newBareThrowable(thread, klass, kMessage)));
  for (Global& error : tracedErrors) {
    error = Global(TRY(newBareThrowable(thread, klass, kMessage)));
    TRY(reserveBacktrace(thread, error));
  }
  isPrepared = true;
  return {};
}

Thrown throwOutOfMemory(Thread& thread) {
  if (!isPrepared) {
    os::writeAll(STDOUT_FILENO, "Error occurred during initialization of VM\nToo small maximum heap\n");
    _exit(1);
  }
  reportOutOfMemory(kMessage);
  forgetScopedValueBindings(thread);
  if (hasRoomForNewError() && CollectionLock::isObtainable(thread)) {
    return throwNew(thread, "java/lang/OutOfMemoryError", kMessage);
  }
  const size_t index = tracedErrorsUsed++;
  if (index >= tracedErrors.size()) return throwObject(thread, sharedError.get());
  const Global error = std::move(tracedErrors[index]);
  fillInReservedBacktrace(thread, error.get());
  return throwObject(thread, error.get());
}

}  // namespace jkiln
