#include "runtime/heap/thread_roots.h"

#include "runtime/model/handle.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {

void ThreadRoots::visitThread(Thread& thread, RootVisitor& visitor) {
  if (thread.reentries == 0) thread.reentered = nullptr;
  visitor.visit(thread.reentered);
  for (Object** root :
       {&thread.exception, &thread.object, &thread.currentObject, &thread.scopedValueCache,
        &thread.control->pendingStop, &thread.control->awaitedMonitor, &thread.control->reportedException}) {
    visitor.visit(*root);
  }
  for (std::vector<Object*>* list :
       {&thread.interpreterLocks, &thread.jniMonitors, &thread.control->pinnedArrays}) {
    for (Object*& root : *list) {
      visitor.visit(root);
    }
  }
  for (Local* local = thread.newestLocal; local != nullptr; local = local->older()) {
    visitor.visit(local->slot());
  }
}

}  // namespace jkiln
