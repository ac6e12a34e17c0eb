#include "runtime/core/linking/access.h"

#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/lookup.h"
#include "runtime/model/modules.h"

namespace jkiln {
namespace {

bool isPublic(const Class* klass) { return (klass->flags & classfile::kAccPublic) != 0; }

// A hidden class's own attributes do not count.
uint16_t claimedHostIndex(const Class* klass) {
  return klass->file == nullptr || klass->isHidden ? 0 : klass->file->nestHostIndex();
}

bool isListedBy(const Class* host, const Class* member) {
  if (host->file == nullptr || host->isHidden || !inSamePackage(host, member)) return false;
  for (const uint16_t index : host->file->nestMembers()) {
    if (host->file->pool.className(index) == member->name) return true;
  }
  return false;
}

// `claimed` is null if the class claims no host, or one that cannot be resolved.
Class* settleNestHost(Class* klass, Class* claimed) {
  Class* host = claimed != nullptr && isListedBy(claimed, klass) ? claimed : klass;
  Class* earlier = nullptr;
  return klass->nestHost.compare_exchange_strong(earlier, host) ? host : earlier;
}

// Null if a class would have to be loaded.
Class* peekNestHost(Class* klass) {
  if (Class* host = klass->nestHost.load(std::memory_order_acquire)) return host;
  const uint16_t index = claimedHostIndex(klass);
  if (index == 0) return settleNestHost(klass, nullptr);
  Class* claimed = peekClass(*klass->pool, index);
  return claimed == nullptr ? nullptr : settleNestHost(klass, claimed);
}

}  // namespace

Throws<Class*> nestHostOf(Thread& thread, Class* klass) {
  if (Class* host = peekNestHost(klass)) return host;
  const Throws<Class*> claimed = resolveClass(thread, *klass->pool, claimedHostIndex(klass));
  if (claimed.threw()) {
    if (isPending(thread, "java/lang/VirtualMachineError")) return Thrown{};
    takeException(thread);
  }
  return settleNestHost(klass, claimed.value());
}

Throws<bool> areNestmates(Thread& thread, Class* first, Class* second) {
  if (first == second) return true;
  const Class* firstHost = TRY(nestHostOf(thread, first));
  return firstHost == TRY(nestHostOf(thread, second));
}

bool canAccessClass(const Class* from, const Class* target) {
  // An array has the package and the visibility of its element type.
  if (inSamePackage(from, target) || from->isMagicAccessor) return true;
  return isPublic(target) && moduleOf(from)->canRead(moduleOf(target)) &&
         target->package->isExportedTo(moduleOf(from));
}

bool isKnownAccessible(Class* from, const Class* referenced, Class* holder, uint16_t flags) {
  if ((flags & classfile::kAccPublic) != 0 || from == holder || from->isMagicAccessor) return true;
  if ((flags & classfile::kAccPrivate) != 0) {
    const Class* host = peekNestHost(from);
    return host != nullptr && host == peekNestHost(holder);
  }
  if (inSamePackage(from, holder)) return true;
  if ((flags & classfile::kAccProtected) == 0 || !from->isSubtypeOf(holder)) return false;
  return (flags & classfile::kAccStatic) != 0 || from->isSubtypeOf(referenced) ||
         referenced->isSubtypeOf(from);
}

Throws<bool> canAccessMember(Thread& thread, Class* from, Class* referenced, Class* holder, uint16_t flags) {
  if (isKnownAccessible(from, referenced, holder, flags)) return true;
  return (flags & classfile::kAccPrivate) != 0 && TRY(areNestmates(thread, from, holder));
}

std::string describeRejectedNest(Class* klass) {
  const uint16_t index = claimedHostIndex(klass);
  if (index == 0 || klass->nestHost != klass) return {};
  const Class* claimed = peekClass(*klass->pool, index);
  if (claimed == nullptr) {
    return fmt::format(", (Nest host resolution of {} with host {} failed)", klass->javaName(),
                       classfile::dottedName(klass->file->pool.className(index)));
  }
  return fmt::format(", (Type {} (loader: {}) is not a nest member of type {} (loader: {}): {})",
                     klass->javaName(), describeLoader(klass->loader), claimed->javaName(),
                     describeLoader(claimed->loader),
                     inSamePackage(klass, claimed) ? "current type is not listed as a nest member"
                                                   : "types are in different packages");
}

std::string describeModuleBarrier(const Class* from, const Class* target) {
  const std::string reader = describeModule(moduleOf(from));
  const std::string owner = describeModule(moduleOf(target));
  const std::string reason = moduleOf(from)->canRead(moduleOf(target))
                                 ? fmt::format("{} does not export {} to {}", owner,
                                               classfile::dottedName(target->package->name), reader)
                                 : fmt::format("{} does not read {}", reader, owner);
  return fmt::format("class {} (in {}) cannot access class {} (in {}) because {}", from->javaName(), reader,
                     target->javaName(), owner, reason);
}

std::string describeInaccessibleClass(const Class* from, const Class* target) {
  target = target->elementType();
  if (isPublic(target)) return describeModuleBarrier(from, target);
  return fmt::format("failed to access class {} from class {} ({})", target->javaName(), from->javaName(),
                     describeOrigins(target, from));
}

}  // namespace jkiln
