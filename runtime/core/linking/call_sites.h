#pragma once

#include "runtime/model/assumption.h"
#include "runtime/model/handle.h"

// The target of a java.lang.invoke.CallSite, which compiled code may assume.

namespace jkiln {

class Thread;

struct CallSiteTarget {
  Ref handle;
  // That the target is still `handle`. Null if the site has changed too often to be worth a guess.
  Assumption* unchanged = nullptr;
};

// It cannot collect.
CallSiteTarget targetOfCallSite(Ref callSite);

void setCallSiteTarget(Thread& thread, Handle callSite, Handle target);

}  // namespace jkiln
