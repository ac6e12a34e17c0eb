#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "runtime/base/part.h"
#include "runtime/base/throws.h"
#include "runtime/core/concurrency/thread_census.h"
#include "runtime/heap/global.h"
#include "runtime/library/release.h"
#include "runtime/threads/thread.h"

// Threads as the class library sees them: java.lang.Thread objects, from start to exit.
namespace jkiln {

struct JavaThreads : Part<JavaThreads> {
  Global systemGroup;
  Global mainGroup;
  ThreadCensus census;
  int64_t nextId = jdkRelease().mainThreadId + 1;  // Where the library has no counter of its own.
};

// Boot: makes the system and main thread groups, and the calling thread's java.lang.Thread.
Throws<> createMainThreadObject(Thread& thread);
Handle systemThreadGroup();

// Gives the calling OS thread, which has none, a Thread and a java.lang.Thread. A null group means the main
// one, and an empty name a generated one. The result is in the Native state; null on failure.
Thread* attachJavaThread(std::string_view name, Handle group, bool isDaemon);
// Ends the calling thread's life in Java: reports a pending exception, runs Thread.exit, wakes those that
// join it and frees the Thread. Called in the Native state, with no Java frames.
void detachJavaThread(Thread& thread);

// Thread.start0.
Throws<> startJavaThread(Thread& thread, Handle object);
// These run `body` in the Java state on a new daemon thread: one of the system group, or that of a
// java.lang.Thread that has not been started.
using ThreadBody = std::function<Throws<>(Thread& thread)>;
Throws<> startSystemThread(Thread& thread, std::string_view name, const ThreadBody& body);
Throws<> startDaemon(Thread& thread, Handle object, const ThreadBody& body);

// For DestroyJavaVM. Called in the Java state.
void waitForOtherNonDaemonThreads(Thread& thread);

}  // namespace jkiln
