#include "runtime/library/scoped_values.h"

#include "runtime/library/known.h"
#include "runtime/library/release.h"
#include "runtime/threads/thread.h"

namespace jkiln {
namespace {

constinit const KnownField threadBindings("java/lang/Thread", "scopedValueBindings", "Ljava/lang/Object;");

}  // namespace

void forgetScopedValueBindings(Thread& thread) {
  if (!jdkRelease().hasVirtualThreads || thread.currentObject == nullptr) return;
  thread.scopedValueCache = nullptr;
  thread.currentObject->storeRef(threadBindings.offset(), nullptr);
}

}  // namespace jkiln
