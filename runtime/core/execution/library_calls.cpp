#include "runtime/core/execution/library_calls.h"

#include "runtime/core/execution/calls.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/release.h"
#include "runtime/model/loader.h"

namespace jkiln {
namespace {

constexpr std::string_view kLinker = "java/lang/invoke/MethodHandleNatives";
constexpr std::string_view kClassLoader = "java/lang/ClassLoader";
constexpr std::string_view kDirectBuffer = "java/nio/DirectByteBuffer";

constinit const KnownMethod linkCallSite(
    kLinker, "linkCallSite",
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
    "Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
constinit const KnownMethod linkIndexedCallSite(
    kLinker, "linkCallSite",
    "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
    "Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
constinit const KnownMethod linkConstant(kLinker, "linkDynamicConstant",
                                         "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                                         "Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
constinit const KnownMethod linkIndexedConstant(kLinker, "linkDynamicConstant",
                                                "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;"
                                                "Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");

constinit const KnownMethod findNative(kClassLoader, "findNative",
                                       "(Ljava/lang/ClassLoader;Ljava/lang/String;)J");
constinit const KnownMethod findCheckedNative(
    kClassLoader, "findNative",
    "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J");

constinit const KnownMethod initBuffer(kDirectBuffer, "<init>", "(JI)V");
constinit const KnownMethod initLongBuffer(kDirectBuffer, "<init>", "(JJ)V");

constinit const KnownMethod addToGroup("java/lang/ThreadGroup", "add", "(Ljava/lang/Thread;)V");

constexpr std::string_view kCommandInfo = "com/sun/management/internal/DiagnosticCommandInfo";
constinit const KnownMethod initCommandInfo(
    kCommandInfo, "<init>", "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V");
constinit const KnownMethod initGuardedCommandInfo(
    kCommandInfo, "<init>",
    "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;"
    "Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V");

template <typename... Extra>
Throws<Ref> bootstrap(Thread& thread, const KnownMethod& plain, const KnownMethod& indexed,
                      const BootstrapRequest& request, const Extra&... extra) {
  const auto& [caller, poolIndex, method, name, type, arguments] = request;
  const Handle mirror = caller->mirrorHandle();
  return TRY(jdkRelease().passesPoolIndex
                 ? call(thread, indexed, mirror, poolIndex, method, name, type, arguments, extra...)
                 : call(thread, plain, mirror, method, name, type, arguments, extra...))
      .asRef();
}

}  // namespace

Throws<Ref> askLibraryToLinkCallSite(Thread& thread, const BootstrapRequest& request, Handle appendixBox) {
  return bootstrap(thread, linkCallSite, linkIndexedCallSite, request, appendixBox);
}

Throws<Ref> askLibraryToLinkDynamicConstant(Thread& thread, const BootstrapRequest& request) {
  return bootstrap(thread, linkConstant, linkIndexedConstant, request);
}

Throws<void*> askLibraryToFindNative(Thread& thread, const Method* method, std::string_view symbol) {
  const Handle loader = method->holder->loader->object();
  const Local symbolName(thread, TRY(newString(thread, symbol)));
  if (!jdkRelease().restrictsNativeAccess) {
    return reinterpret_cast<void*>(TRY(call(thread, findNative, loader, symbolName)).bits);
  }
  const Local javaName(thread, TRY(newString(thread, method->name())));
  return reinterpret_cast<void*>(
      TRY(call(thread, findCheckedNative, loader, method->holder->mirrorHandle(), symbolName, javaName))
          .bits);
}

Throws<Ref> newDirectBuffer(Thread& thread, void* address, int32_t capacity) {
  const auto start = reinterpret_cast<int64_t>(address);
  return jdkRelease().hasLongBufferCapacity ? construct(thread, initLongBuffer, start, int64_t{capacity})
                                            : construct(thread, initBuffer, start, capacity);
}

Throws<> addToThreadGroup(Thread& thread, Handle group, Handle object) {
  if (!jdkRelease().hasVirtualThreads) TRY(call(thread, addToGroup, group, object));
  return {};
}

Throws<Ref> newDiagnosticCommandInfo(Thread& thread, Handle name, Handle description, Handle impact,
                                     Handle arguments) {
  if (!jdkRelease().hasSecurityManager)
    return construct(thread, initCommandInfo, name, description, impact, /*enabled=*/true, arguments);
  const Local permission(thread, TRY(newString(thread, "java.lang.management.ManagementPermission")));
  const Local right(thread, TRY(newString(thread, "control")));
  return construct(thread, initGuardedCommandInfo, name, description, impact, permission, right,
                   /*action=*/Handle(),
                   /*enabled=*/true, arguments);
}

}  // namespace jkiln
