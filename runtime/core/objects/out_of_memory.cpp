#include "runtime/core/objects/out_of_memory.h"

#include <unistd.h>

#include <array>
#include <atomic>

#include "runtime/base/options.h"
#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/known_loading.h"
#include "runtime/core/objects/out_of_memory_actions.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/heap/heap.h"
#include "runtime/library/known.h"
#include "runtime/library/scoped_values.h"
#include "runtime/threads/thread.h"

namespace jkiln {
namespace {

constexpr const char* kMessage = "Java heap space";

constinit const KnownClass errorClass("java/lang/OutOfMemoryError");

// True only where a large array has failed, so a failure to make the error does not come here again.
bool hasRoomForNewError() {
  const MemoryUsage usage = the<Heap>().figures().whole;
  return usage.maxBytes - usage.usedBytes > usage.maxBytes / 64 + 256 * kKiB;
}

}  // namespace

Throws<> OutOfMemoryErrors::prepare(Thread& thread) {
  Class* klass = TRY(initializeKnown(thread, errorClass));
  sharedError_ = Global(TRY(newBareThrowable(thread, klass, kMessage)));
  for (Global& error : tracedErrors_) {
    error = Global(TRY(newBareThrowable(thread, klass, kMessage)));
    TRY(reserveBacktrace(thread, error));
  }
  isPrepared_ = true;
  return {};
}

Thrown OutOfMemoryErrors::throwOne(Thread& thread) {
  if (!isPrepared_) {
    os::writeAll(STDOUT_FILENO, "Error occurred during initialization of VM\nToo small maximum heap\n");
    _exit(1);
  }
  reportExhaustion(thread, Resource::Heap, kMessage);
  forgetScopedValueBindings(thread);
  if (hasRoomForNewError()) {
    return throwNew(thread, "java/lang/OutOfMemoryError", kMessage);
  }
  const size_t index = tracedErrorsUsed_++;
  if (index >= tracedErrors_.size()) return throwObject(thread, sharedError_.get());
  const Global error = std::move(tracedErrors_[index]);
  fillInReservedBacktrace(thread, error.get());
  return throwObject(thread, error.get());
}

}  // namespace jkiln
