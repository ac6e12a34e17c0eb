// The natives of continuations and virtual threads.
#include "runtime/code/hooks.h"
#include "runtime/core/concurrency/continuations.h"
#include "runtime/core/concurrency/unblocking.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

Ref currentCarrierThread(Thread& thread) { return thread.object; }

void setCurrentThread(Thread& thread, Handle /*carrier*/, Handle current) {
  thread.currentObject = current.get().get();
}

Throws<int32_t> doYield(Thread& thread) { return std::to_underlying(TRY(yieldContinuation(thread))); }

int32_t isPinned(Thread& thread, Handle scope) { return std::to_underlying(findPinning(thread, scope)); }

Ref takeThreadToUnblock(Thread& thread) { return the<Unblocker>().takeNext(thread); }

void notifyStart(Thread& thread, Handle /*self*/) {
  if (Hooks* hooks = hooksFor(Hook::Threads)) {
    hooks->transitionEnds(thread);
    hooks->threadStarted(thread);
  }
}

void notifyEnd(Thread& thread, Handle self) {
  if (Hooks* hooks = hooksFor(Hook::Threads)) {
    hooks->threadEnded(thread);
    hooks->transitionBegins(thread, self, /*mounts=*/false);
  }
}

template <bool kMounts>
void notifyTransition(Thread& thread, Handle self, bool begins) {
  if (Hooks* hooks = hooksFor(Hook::Threads))
    begins ? hooks->transitionBegins(thread, self, kMounts) : hooks->transitionEnds(thread);
}

constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kVirtualThread = "java/lang/VirtualThread";
constexpr std::string_view kContinuation = "jdk/internal/vm/Continuation";

constexpr std::array kNatives = {
    native<currentCarrierThread>(kThread, "currentCarrierThread"),
    native<setCurrentThread>(kThread, "setCurrentThread"),
    native<constant<true>>("jdk/internal/vm/ContinuationSupport", "isSupported0"),
    native<doNothing>(kContinuation, "registerNatives"),
    native<enterContinuation>(kContinuation, "enterSpecial"),
    native<doYield>(kContinuation, "doYield"),
    native<isPinned>(kContinuation, "isPinned0"),
    native<pinContinuation>(kContinuation, "pin"),
    native<unpinContinuation>(kContinuation, "unpin"),
    native<doNothing>(kVirtualThread, "registerNatives"),
    native<takeThreadToUnblock>(kVirtualThread, "takeVirtualThreadListToUnblock"),
    native<notifyStart>(kVirtualThread, "notifyJvmtiStart"),
    native<notifyEnd>(kVirtualThread, "notifyJvmtiEnd"),
    native<notifyTransition<true>>(kVirtualThread, "notifyJvmtiMount"),
    native<notifyTransition<false>>(kVirtualThread, "notifyJvmtiUnmount"),
    native<doNothing>(kVirtualThread, "notifyJvmtiHideFrames"),
    native<doNothing>(kVirtualThread, "notifyJvmtiDisableSuspend"),
    native<doNothing>(kVirtualThread, "postPinnedEvent"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
