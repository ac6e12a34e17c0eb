// Closing an arena whose memory other threads may be using. An access checks that its arena is alive and then
// touches the memory, within one method that is marked as @Scoped.
#include <sched.h>

#include <algorithm>
#include <vector>

#include "runtime/code/stack_walk.h"
#include "runtime/services/natives/natives.h"
#include "runtime/threads/stopping.h"

namespace jkiln {
namespace {

bool isInAccess(const Thread& thread) {
  for (StackWalk walk(thread); !walk.done(); walk.next()) {
    if (walk.method()->has(classfile::VmAnnotation::Scoped)) return true;
  }
  return false;
}

// Compiled code checks once for a whole loop, and so must not go on from a poll. It checks anew after a call.
void leaveCompiledLoop(Thread& thread) {
  if (const PhysicalFrames newest(thread); newest.isCompiled()) divert(thread, newest.compiled());
}

// Those of the `suspects`, or of all threads if that is null, which are still in an access.
std::vector<const Thread*> findAccessors(Thread& thread, const std::vector<const Thread*>* suspects) {
  const ThreadListLock list(thread);
  std::vector<Thread*> targets;
  std::ranges::copy_if(list.threads(), std::back_inserter(targets), [&](const Thread* other) {
    return suspects == nullptr || std::ranges::count(*suspects, other) != 0;
  });
  std::vector<const Thread*> accessors;
  handshake(list, targets, [&](Thread& target) {
    if (suspects == nullptr) leaveCompiledLoop(target);
    if (&target != &thread && isInAccess(target)) accessors.push_back(&target);
  });
  return accessors;
}

// The arena is already marked as closed, so an access that starts from now on fails by itself.
bool closeScope(Thread& thread) {
  for (auto accessors = findAccessors(thread, nullptr); !accessors.empty();
       accessors = findAccessors(thread, &accessors)) {
    const NativeScope native(thread);
    sched_yield();
  }
  return true;
}

constexpr std::string_view kScopedAccess = "jdk/internal/misc/ScopedMemoryAccess";

constexpr std::array kNatives = {
    native<closeScope>(kScopedAccess, "closeScope0"),
    native<doNothing>(kScopedAccess, "registerNatives"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
