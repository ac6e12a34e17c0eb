#pragma once

#include <string_view>

#include "runtime/core/linking/members.h"
#include "runtime/model/runtime_pool.h"

// The resolution that java.lang.invoke does for the VM (JVMS 5.4.3.5 and 5.4.3.6). Nothing here is cached.
namespace jkiln {

Throws<Ref> newMethodType(Thread& thread, Class* from, std::string_view descriptor);
Throws<Ref> newMethodHandle(Thread& thread, const RuntimePool& from, uint32_t poolIndex);
Throws<Slot> computeDynamicConstant(Thread& thread, const RuntimePool& from, uint32_t poolIndex);

// Both give a direct call of a static method that the library has made, with an appendix.
Throws<const CallLink*> linkCallSite(Thread& thread, const RuntimePool& from, uint32_t poolIndex);
Throws<const CallLink*> linkPolymorphicCall(Thread& thread, const RuntimePool& from,
                                            const MemberQuery& query);

}  // namespace jkiln
