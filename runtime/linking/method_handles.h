#pragma once

#include <cstdint>

#include "runtime/loading/class.h"
#include "runtime/support/throws.h"

// The objects of java.lang.invoke, as the tiers and the stack walker read them. A function that takes no
// Thread cannot collect, and no argument is null.
namespace jkiln {

// The way from a handle to the method that invokeBasic calls: handle.form.vmentry.vmtarget.
struct MethodHandleOffsets {
  uint32_t form;      // In a MethodHandle: its LambdaForm.
  uint32_t vmentry;   // In a LambdaForm: a MemberName.
  uint32_t vmtarget;  // In a MemberName: the 32-bit address of its Method, or of its Field.
};
// Valid once the library has booted as far as java.lang.invoke.
const MethodHandleOffsets& methodHandleOffsets();

// Null if the MemberName is unresolved or names a field. LinkToStatic and LinkToSpecial call this method;
// LinkToVirtual and LinkToInterface call what selectMethod gives for it.
Method* methodOfMemberName(Ref memberName);
// The static method that invokeBasic calls on this handle. Null if its form is not yet prepared.
Method* methodOfHandle(Ref handle);
// Makes the MemberName stand for the method, as for a stack frame. Its name and type are left for `expand`.
void initializeMemberName(Ref memberName, Method* method);

struct CallSiteTarget {
  Ref handle;
  // That the target is still `handle`. Null if the site has changed too often to be worth a guess.
  Assumption* unchanged = nullptr;
};
CallSiteTarget targetOfCallSite(Ref callSite);
void setCallSiteTarget(Thread& thread, Handle callSite, Handle target);

}  // namespace jkiln
