#pragma once

#include <cstdint>

#include "runtime/base/throws.h"
#include "runtime/model/class.h"

// The library's methods that the VM calls, and whose parameters differ between releases.
namespace jkiln {

// The resolved parts of a Dynamic or InvokeDynamic entry.
struct BootstrapRequest {
  Class* caller;
  uint32_t poolIndex;
  Handle method;
  Handle name;
  Handle type;
  Handle arguments;
};

// MethodHandleNatives.linkCallSite: returns the invoker's MemberName, and leaves the appendix in the array.
Throws<Ref> askLibraryToLinkCallSite(Thread& thread, const BootstrapRequest& request, Handle appendixBox);
// MethodHandleNatives.linkDynamicConstant: returns the value, boxed.
Throws<Ref> askLibraryToLinkDynamicConstant(Thread& thread, const BootstrapRequest& request);

// ClassLoader.findNative: the address of `symbol` in the libraries of the method's loader, or null.
Throws<void*> askLibraryToFindNative(Thread& thread, const Method* method, std::string_view symbol);

// A java.nio.ByteBuffer over memory that it does not own.
Throws<Ref> newDirectBuffer(Thread& thread, void* address, int32_t capacity);

// Enters a thread that the VM has made in its group's list, where groups have one.
Throws<> addToThreadGroup(Thread& thread, Handle group, Handle object);

// Of a command that is enabled. `arguments` is a List.
Throws<Ref> newDiagnosticCommandInfo(Thread& thread, Handle name, Handle description, Handle impact,
                                     Handle arguments);

}  // namespace jkiln
