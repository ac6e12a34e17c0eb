// Linking a class (JVMS 5.4.1 and 5.4.2).
#include "runtime/core/linking/linking.h"

#include <mutex>
#include <vector>

#include "classfile/subroutines.h"
#include "runtime/code/hooks.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/stack_limits.h"
#include "runtime/core/execution/stubs.h"
#include "runtime/core/linking/dispatch_tables.h"
#include "runtime/core/linking/hierarchy.h"
#include "runtime/core/linking/linking_state.h"
#include "runtime/core/linking/members.h"
#include "runtime/core/linking/verification.h"
#include "runtime/core/loading/dictionary.h"
#include "runtime/library/class_object.h"

namespace jkiln {
namespace {

std::string describeOverrideViolation(const Class* klass, const Method* inherited, const Method* selected,
                                      std::string_view typeName) {
  const Class* super = inherited->holder;
  const Class* holder = selected->holder;
  const auto readable = [](const Method* method) {
    return classfile::readableMethod(method->holder->name, method->name(), method->descriptor());
  };
  if (super->isInterface()) {
    return fmt::format(
        "loader constraint violation in interface itable initialization for class {}: when selecting method "
        "'{}' the class loader {} for super interface {}, and the class loader {} of the selected method's "
        "{}, "
        "{} have different Class objects for the type {} used in the signature ({}; {})",
        klass->javaName(), readable(inherited), super->loader->description(), super->javaName(),
        holder->loader->description(), describeKind(holder), holder->javaName(),
        classfile::dottedName(typeName), describeOriginAndParent(super), describeOriginAndParent(holder));
  }
  return fmt::format(
      "loader constraint violation for class {}: when selecting overriding method '{}' the class loader {} "
      "of "
      "the selected method's type {}, and the class loader {} for its super type {} have different Class "
      "objects for the type {} used in the signature ({}; {})",
      klass->javaName(), readable(selected), holder->loader->description(), holder->javaName(),
      super->loader->description(), super->javaName(), classfile::dottedName(typeName),
      describeOriginAndParent(holder), describeOriginAndParent(super));
}

Throws<> constrainOverrides(Thread& thread, const Class* klass) {
  std::string violation;
  forEachOverride(klass, [&](const Method* inherited, const Method* selected) {
    if (!violation.empty()) return;
    const auto typeName = the<Dictionary>().constrainLoaders(
        selected->holder->loader, inherited->holder->loader, inherited->descriptor());
    if (typeName) violation = describeOverrideViolation(klass, inherited, selected, *typeName);
  });
  if (violation.empty()) return {};
  return throwNew(thread, "java/lang/LinkageError", violation);
}

using InlinedCode = std::vector<std::pair<Method*, const classfile::Code*>>;

Throws<InlinedCode> inlineAllSubroutines(Thread& thread, const Class* klass) {
  InlinedCode inlined;
  if (klass->file->majorVersion >= classfile::kJava7) return inlined;
  MetadataArena& arena = arenaOf(klass);
  for (Method& method : klass->methods) {
    if (!classfile::usesSubroutines(method.info->code)) continue;
    const auto code = classfile::inlineSubroutines(method.info->code, classfile::Allocator::of(arena));
    if (!code) {
      return throwFormatted(thread, "java/lang/VerifyError", "(class: {}, method: {} signature: {}) {}",
                            klass->name, method.name(), method.descriptor(), code.error());
    }
    inlined.emplace_back(&method, arena.create<classfile::Code>(*code));
  }
  return inlined;
}

// Threads may verify a class side by side, but only one gives it its code. False for the others.
bool finishLinking(Class* klass, const InlinedCode& inlined) {
  const MutexLock lock(the<Linking>().classStateMutex);
  if (klass->state != ClassState::Loaded) return false;
  // A boot image cannot know the address.
  for (Method& method : klass->methods) {
    if (method.entry.load(std::memory_order_relaxed) == nullptr)
      method.entry.store(addressOf(jkilnInterpreterEntry), std::memory_order_relaxed);
  }
  for (const auto& [method, code] : inlined) {
    method->body = MethodBody::create(*method, *code, *klass->pool);
    method->codeBytes = code->size();
  }
  klass->state.store(ClassState::Linked, std::memory_order_release);
  return true;
}

}  // namespace

Throws<> linkClass(Thread& thread, Class* klass) {
  if (klass->state.load(std::memory_order_acquire) != ClassState::Loaded) return {};
  // The boot loader's hierarchy is shallow, and is needed to throw the error.
  if (!klass->loader->isBoot()) TRY(checkStackRoom(thread));
  if (klass->super != nullptr) TRY(linkClass(thread, klass->super));
  for (Class* interface : klass->interfaces) {
    TRY(linkClass(thread, interface));
  }

  if (isVerified(klass->loader) && !klass->isWrittenByVm) TRY(verifyClass(thread, klass));
  if (!klass->loader->isBoot()) TRY(constrainOverrides(thread, klass));
  const InlinedCode inlined = TRY(inlineAllSubroutines(thread, klass));

  addToHierarchy(thread, klass);
  if (!finishLinking(klass, inlined)) return {};
  if (Hooks* hooks = hooksFor(Hook::Classes)) hooks->classPrepared(thread, *klass);
  return {};
}

}  // namespace jkiln
