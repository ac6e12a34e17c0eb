#pragma once

#include "runtime/jvmti/agents.h"
#include "runtime/threads/stopping.h"

// Which threads, frames and methods leave compiled code for a debugger, and which instructions it sees.

namespace jkiln::jvmti {

// Makes each thread's suspension and watch, and those of its frames, follow what agents want of it now.
void reviewAllThreads(const StoppedWorld& world);
// The same for the calling thread, whose current java.lang.Thread has changed. It may collect.
void reviewOwnThread(Thread& thread);
// For a virtual thread that is about to be mounted. It may collect.
void watchFrozenFrames(Thread& thread, Handle virtualThread);

// It stays at least so far watched until all threads are next reviewed.
void watchBody(const StoppedWorld& world, const MethodBody& body, Watch watch);

// Brings Method::isWatched up to date with the breakpoints and the watches of fields: for these methods, or
// for all.
void reviewMethods(const StoppedWorld& world, std::span<Method* const> methods);
void reviewAllMethods(const StoppedWorld& world);
// The same for a class whose code has yet to run.
void markUsersOfWatchedFields(Class& klass);
void clearWatchpointsOf(const StoppedWorld& world, const Environment& environment);

bool hasBreakpoint(const MethodBody& body, uint32_t bci, const Environment* environment = nullptr);
// By the field's name and type, for the instruction may not be resolved.
bool mayUseWatchedField(const MethodBody& body, uint32_t bci);

}  // namespace jkiln::jvmti
