#pragma once

#include <functional>
#include <string_view>

#include "runtime/threads/thread.h"
#include "runtime/threads/thread_control.h"

// How a Thread comes to be and ends, below the level of java.lang.Thread.

namespace jkiln {

// These three may wait for a safepoint, so a caller that has a Thread is in the Native state.
//
// A listed Thread in the Native state that no OS thread runs yet. Null if there is no memory for its stacks.
Thread* createThread(size_t stackBytes, ThreadWork work = ThreadWork::Java);
// The same, for the calling OS thread.
Thread* attachThread();
// For the calling OS thread's own Thread, or one that was never launched.
void destroyThread(Thread& thread);

// Runs `body` on a new OS thread, which destroys `thread` afterwards. False if the system refuses one.
[[nodiscard]] bool launchThread(Thread& thread, std::string_view name, std::function<void(Thread&)> body);

// What debuggers and `top` show for the calling OS thread.
void setOsThreadName(std::string_view name);

// Runs `body` on a new daemon thread that Java code cannot see. It starts in the Native state.
[[nodiscard]] bool startVmThread(std::string_view name, size_t stackBytes, std::function<void(Thread&)> body);

}  // namespace jkiln
