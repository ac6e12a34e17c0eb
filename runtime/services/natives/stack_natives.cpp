// The natives that look at the calling thread's stack: callers and access control.
#include <vector>

#include "runtime/code/stack_walk.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/mirrors.h"
#include "runtime/core/objects/objects.h"
#include "runtime/model/loader.h"
#include "runtime/model/modules.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

using classfile::VmAnnotation;

constexpr std::string_view kController = "java/security/AccessController";
constexpr std::string_view kContext = "java/security/AccessControlContext";
constexpr std::string_view kContextType = "Ljava/security/AccessControlContext;";

constinit const KnownClass methodAccessorClass("jdk/internal/reflect/MethodAccessorImpl");
constinit const KnownClass constructorAccessorClass("jdk/internal/reflect/ConstructorAccessorImpl");

constinit const KnownClass controllerClass(kController);
constinit const KnownClass domainClass("java/security/ProtectionDomain");
constinit const KnownClass contextClass(kContext);
constinit const KnownField contextDomains(kContext, "context", "[Ljava/security/ProtectionDomain;");
constinit const KnownField contextIsPrivileged(kContext, "isPrivileged", "Z");
constinit const KnownField contextIsAuthorized(kContext, "isAuthorized", "Z");
constinit const KnownField contextPrivileged(kContext, "privilegedContext", kContextType);
constinit const KnownField threadContext("java/lang/Thread", "inheritedAccessControlContext", kContextType);

bool isHeldBySubclassOf(const Method* method, const KnownClass& known) {
  const Class* klass = known.ifLoaded();
  return klass != nullptr && method->holder->isSubtypeOf(klass);
}

// Reflection and method handles call on behalf of others, and are never the caller themselves.
bool onlyRelaysCalls(const Method* method) {
  return method->has(VmAnnotation::LambdaFormCompiled) || isHeldBySubclassOf(method, methodAccessorClass) ||
         (method->holder->name == "java/lang/reflect/Method" && method->name() == "invoke");
}

Throws<Class*> getCallerClass(Thread& thread) {
  StackWalk walk(thread);
  walk.next();
  if (walk.done()) return nullptr;
  if (!walk.method()->has(VmAnnotation::CallerSensitive)) {
    return throwNew(thread, "java/lang/InternalError", "CallerSensitive annotation expected at frame 1");
  }
  for (walk.next(); !walk.done(); walk.next()) {
    if (!onlyRelaysCalls(walk.method())) return walk.method()->holder.get();
  }
  return nullptr;
}

Throws<Ref> getClassContext(Thread& thread) {
  std::vector<Class*> classes;
  for (StackWalk walk(thread); !walk.done(); walk.next()) {
    const Method* method = walk.method();
    if (method->kind != MethodKind::Native && !onlyRelaysCalls(method)) classes.push_back(method->holder);
  }
  return newClassArray(thread, classes);
}

Ref latestUserDefinedLoader(Thread& thread) {
  for (StackWalk walk(thread); !walk.done(); walk.next()) {
    const Method* method = walk.method();
    if (isPrivileged(method->holder->loader) || isHeldBySubclassOf(method, methodAccessorClass) ||
        isHeldBySubclassOf(method, constructorAccessorClass)) {
      continue;
    }
    return method->holder->loader->object().get();
  }
  return nullptr;
}

// The protection domains on the stack, down to the newest doPrivileged.
Throws<Ref> getStackContext(Thread& thread) {
  std::vector<const Class*> owners;  // A class for each domain.
  Local privilegedContext(thread);
  bool isPrivileged = false;
  for (StackWalk walk(thread); !walk.done() && !isPrivileged; walk.next()) {
    const Class* owner = walk.method()->holder;
    if (owner == controllerClass.ifLoaded() && walk.method()->name() == "executePrivileged") {
      // Its parameters are the action, the context and the caller.
      isPrivileged = true;
      privilegedContext.set(walk.referenceLocal(1));
      if (Object* caller = walk.referenceLocal(2)) owner = classOfMirror(caller);
    }
    const Ref domain = protectionDomainOf(owner);
    if (domain && (owners.empty() || domain != protectionDomainOf(owners.back()))) owners.push_back(owner);
  }
  if (owners.empty() && isPrivileged && !privilegedContext) return Ref();

  const Local context(thread, TRY(newBareInstance(thread, contextClass)));
  if (!owners.empty()) {
    const auto domainOf = [](const Class* owner) { return Throws<Ref>(protectionDomainOf(owner)); };
    setField(context, contextDomains, TRY(newArrayOf(thread, domainClass, owners, domainOf)));
  }
  setField(context, contextPrivileged, privilegedContext.get());
  setField<bool>(context, contextIsPrivileged, isPrivileged);
  setField<bool>(context, contextIsAuthorized, true);
  return context.get();
}

Ref getInheritedContext(Thread& thread) { return getField(thread.object, threadContext); }

constexpr std::array kNatives = {
    native<getCallerClass>("jdk/internal/reflect/Reflection", "getCallerClass"),
    native<getClassContext>("java/lang/SecurityManager", "getClassContext"),
    native<latestUserDefinedLoader>("jdk/internal/misc/VM", "latestUserDefinedLoader0"),
    native<getStackContext>(kController, "getStackAccessControlContext"),
    native<getInheritedContext>(kController, "getInheritedAccessControlContext"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
