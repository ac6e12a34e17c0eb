
#include "runtime/code/stack_walk.h"
#include "runtime/library/known.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";

constinit const KnownClass snapshotClass("java/lang/ScopedValue$Snapshot");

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

}  // namespace jkiln
