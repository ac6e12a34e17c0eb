// What every thread of a release with virtual threads asks of the VM. Without continuations the library binds
// each virtual thread to a thread of the system.
#include "runtime/jdk/natives.h"

namespace jkiln {
namespace {

Ref currentCarrierThread(Thread& thread) { return thread.object; }

constexpr std::string_view kThread = "java/lang/Thread";

constexpr std::array kNatives = {
    native<currentCarrierThread>(kThread, "currentCarrierThread"),
    // That it is called keeps its argument where a stack walk can find it.
    native<doNothing>(kThread, "ensureMaterializedForStackWalk"),
    native<constant<false>>("jdk/internal/vm/ContinuationSupport", "isSupported0"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
