#include "runtime/core/loading/dictionary.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/core/execution/exceptions.h"

namespace jkiln {
namespace {

// Null if the type is primitive, or needs no constraint.
std::optional<std::string_view> constrainedName(std::string_view type) {
  type.remove_prefix(std::min(type.find_first_not_of('['), type.size()));
  // Only the boot and platform loaders define classes in java.*, and never two of one name.
  if (!type.starts_with('L') || type.starts_with("Ljava/")) return std::nullopt;
  return classfile::classNameOf(type);
}

Thrown throwViolation(Thread& thread, const Loader* loader, const Class* klass, const Class* rival) {
  return throwFormatted(thread, "java/lang/LinkageError",
                        "loader constraint violation: loader {} wants to load {} {}. A different {} with the "
                        "same name was previously loaded by {}. ({})",
                        loader->description(), describeKind(klass), klass->javaName(), describeKind(rival),
                        rival->loader->description(), describeOriginAndParent(rival));
}

}  // namespace

Dictionary::Constraint* Dictionary::findConstraint(const Loader* loader, std::string_view name) {
  const auto found = constraints_.find(name);
  if (found == constraints_.end()) return nullptr;
  for (Constraint& constraint : found->second) {
    if (std::ranges::find(constraint.loaders, loader) != constraint.loaders.end()) return &constraint;
  }
  return nullptr;
}

bool Dictionary::constrain(Loader* first, Loader* second, std::string_view name) {
  const MutexLock lock(mutex_);
  Constraint* firstConstraint = findConstraint(first, name);
  Constraint* secondConstraint = findConstraint(second, name);
  if (firstConstraint != nullptr && firstConstraint == secondConstraint) return true;

  Class* firstClass = firstConstraint != nullptr ? firstConstraint->klass : first->classes.find(name);
  Class* secondClass = secondConstraint != nullptr ? secondConstraint->klass : second->classes.find(name);
  // Once both are bound neither can change, so nothing needs recording.
  if (firstClass != nullptr && secondClass != nullptr) return firstClass == secondClass;

  std::vector<Constraint>& constraints = constraints_[std::string(name)];
  if (firstConstraint == nullptr) {
    std::swap(first, second);
    std::swap(firstConstraint, secondConstraint);
  }
  if (firstConstraint == nullptr) firstConstraint = &constraints.emplace_back(std::vector{first});
  firstConstraint->klass = firstClass != nullptr ? firstClass : secondClass;
  std::vector<Loader*>& loaders = firstConstraint->loaders;
  if (secondConstraint == nullptr) {
    loaders.push_back(second);
  } else {
    loaders.insert(loaders.end(), secondConstraint->loaders.begin(), secondConstraint->loaders.end());
    constraints.erase(constraints.begin() + (secondConstraint - constraints.data()));
  }
  return true;
}

Throws<Class*> Dictionary::record(Thread& thread, Loader* loader, Class* klass) {
  const Class* rival = nullptr;
  {
    const MutexLock lock(mutex_);
    if (Class* recorded = loader->classes.find(klass->name)) return recorded;
    Constraint* constraint = findConstraint(loader, klass->name);
    if (constraint == nullptr || constraint->klass == nullptr || constraint->klass == klass) {
      if (constraint != nullptr) constraint->klass = klass;
      // The loader may not refer to the other in any way that the collector sees.
      if (klass->loader != loader && klass->isCollectable) loader->space().newRoot(klass->mirror);
      loader->classes.add(loader->arena(), klass);
      return klass;
    }
    rival = constraint->klass;
  }
  return throwViolation(thread, loader, klass, rival);
}

Throws<Class*> Dictionary::findRival(Thread& thread, Loader* loader, const Class* klass) {
  const Class* rival = nullptr;
  {
    const MutexLock lock(mutex_);
    if (Class* recorded = loader->classes.find(klass->name)) return recorded;
    if (const Constraint* constraint = findConstraint(loader, klass->name)) rival = constraint->klass;
  }
  if (rival == nullptr) return nullptr;
  return throwViolation(thread, loader, klass, rival);
}

std::optional<std::string_view> Dictionary::constrainLoaders(Loader* first, Loader* second,
                                                             std::string_view descriptor) {
  if (first->kind() == LoaderKind::Reflection) first = first->parent();
  if (second->kind() == LoaderKind::Reflection) second = second->parent();
  if (first == second) return std::nullopt;

  if (descriptor.starts_with('(')) {
    for (const std::string_view parameter : classfile::Parameters(descriptor)) {
      const auto name = constrainedName(parameter);
      if (name && !constrain(first, second, *name)) return name;
    }
    descriptor = classfile::returnDescriptor(descriptor);
  }
  const auto name = constrainedName(descriptor);
  return name && !constrain(first, second, *name) ? name : std::nullopt;
}

void Dictionary::dropDeadConstraints() {
  const MutexLock lock(mutex_);
  for (auto& [name, constraints] : constraints_) {
    for (Constraint& constraint : constraints) {
      std::erase_if(constraint.loaders, [](const Loader* loader) { return !loader->space().isLive; });
      // No live loader has recorded a dead class, so the name is free again.
      if (constraint.klass != nullptr && !constraint.klass->space->isLive) constraint.klass = nullptr;
    }
    std::erase_if(constraints, [](const Constraint& constraint) {
      return constraint.loaders.size() < (constraint.klass == nullptr ? 2 : 1);
    });
  }
  std::erase_if(constraints_, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace jkiln
