#pragma once

#include <mutex>
#include <string_view>
#include <vector>

#include "runtime/threads/thread_control.h"

// How a Thread comes to be and ends, below the level of java.lang.Thread.
namespace jkiln {

struct ThreadOptions;

// Only Java code needs a value stack.
enum class ThreadWork : uint8_t { Java, Vm };

struct ThreadList {
  // Held for the whole of a safepoint, so it is taken only in the Native state. The thread that has
  // stopped the others for good goes on to run exit handlers, which may need it again.
  std::recursive_mutex mutex;
  std::vector<Thread*> threads;
};
ThreadList& threadList();

const ThreadOptions& threadOptions();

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

}  // namespace jkiln
