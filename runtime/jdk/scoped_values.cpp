#include "runtime/jdk/scoped_values.h"

#include "runtime/execution/stack_walk.h"
#include "runtime/jdk/natives.h"
#include "runtime/jdk/objects.h"
#include "runtime/jdk/releases/release.h"

namespace jkiln {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";

constinit KnownField threadBindings(kThread, "scopedValueBindings", "Ljava/lang/Object;");
constinit KnownClass snapshotClass("java/lang/ScopedValue$Snapshot");

Ref getCache(Thread& thread) { return thread.scopedValueCache; }
void setCache(Thread& thread, Handle cache) { thread.scopedValueCache = cache.get().get(); }

// Each `runWith` of the library has the bindings as its first argument.
Ref findBindings(Thread& thread) {
  for (StackWalk walk(thread); !walk.done(); walk.next()) {
    const std::string_view holder = walk.method()->holder->name;
    if (walk.method()->name() != "runWith" ||
        (holder != kThread && holder != "java/lang/ScopedValue$Carrier"))
      continue;
    if (Object* bindings = walk.referenceLocal(1); snapshotClass.isInstance(bindings)) return bindings;
  }
  return nullptr;
}

constexpr std::array kNatives = {
    native<getCache>(kThread, "scopedValueCache"),
    native<setCache>(kThread, "setScopedValueCache"),
    native<findBindings>(kThread, "findScopedValueBindings"),
    // That it is called keeps its argument where a stack walk can find it.
    native<doNothing>(kThread, "ensureMaterializedForStackWalk"),
};
const NativeTable table(kNatives);

}  // namespace

void forgetScopedValueBindings(Thread& thread) {
  if (!jdkRelease().hasVirtualThreads || thread.currentObject == nullptr) return;
  thread.scopedValueCache = nullptr;
  thread.currentObject->storeRef(threadBindings.offset(), nullptr);
}

}  // namespace jkiln
