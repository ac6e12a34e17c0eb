#pragma once

#include <string_view>

#include "runtime/core/linking/members.h"
#include "runtime/model/runtime_pool.h"

// The resolution that java.lang.invoke does for the VM (JVMS 5.4.3.5 and 5.4.3.6). Nothing here is cached.
namespace jkiln {

// The class that a field descriptor names, which `from` must be able to access.
Throws<Class*> resolveType(Thread& thread, const Class* from, std::string_view descriptor);
Throws<Ref> newMethodType(Thread& thread, Class* from, std::string_view descriptor);
Throws<Ref> newMethodHandle(Thread& thread, const RuntimePool& from, uint32_t poolIndex);
Throws<Slot> computeDynamicConstant(Thread& thread, const RuntimePool& from, uint32_t poolIndex);

// A direct call of a static method, which takes the appendix last if there is one.
const CallLink* linkToInvoker(const RuntimePool& from, Method* invoker, Ref appendix, bool hasReceiver);
// Both give such a call.
Throws<const CallLink*> linkCallSite(Thread& thread, const RuntimePool& from, uint32_t poolIndex);
Throws<const CallLink*> linkPolymorphicCall(Thread& thread, const RuntimePool& from,
                                            const MemberQuery& query);

}  // namespace jkiln
