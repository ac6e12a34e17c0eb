#pragma once

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"
#include "runtime/model/member.h"
#include "runtime/model/name_table.h"

namespace jkiln {

// The one Method for all calls of invokeBasic or a linkTo method whose descriptors erase alike.
struct HandlePrimitive {
  std::string_view name;  // The method's, followed by its descriptor.
  classfile::MethodInfo info;
  Method method;
};

// What linking keeps outside the classes.
struct Linking : Part<Linking> {
  // One lock serves all classes: it is held only to change a Class::state, and threads seldom wait.
  Mutex classStateMutex{LockRank::ClassState};
  ConditionVariable classStateChanged;

  // For the target and the assumption of each CallSite.
  Mutex callSitesMutex{LockRank::CallSites};

  std::atomic<uint32_t> lambdaCount = 0;  // For their names, in a release that numbers them.

  // Set once the Flight Recorder is in use. It is called around the initializer of each event class.
  std::atomic<Throws<> (*)(Thread& thread, const Class& klass)> registerEventClass = nullptr;

  Mutex primitivesMutex{LockRank::HandlePrimitives};
  NameTable<HandlePrimitive> primitives GUARDED_BY(primitivesMutex);
  Method* formGenerator GUARDED_BY(primitivesMutex) = nullptr;  // See form_memos.h.
};

}  // namespace jkiln
