#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"
#include "runtime/base/throws.h"
#include "runtime/model/loader.h"

namespace jkiln {

// What each name means to each loader, and the constraints on what it may come to mean (JVMS 5.3.4).
class Dictionary : public Part<Dictionary> {
 public:
  // Records `loader` as an initiating loader of `klass`, unless it has a class of that name already. Returns
  // the class that the name now means; if that is another one the caller decides whether that is an error.
  // Throws LinkageError if a constraint forbids it.
  Throws<Class*> record(Thread& thread, Loader* loader, Class* klass);
  // Records nothing, but throws as that would. Returns the class that the name means already, or null.
  Throws<Class*> findRival(Thread& thread, Loader* loader, const Class* klass);

  // Demands that two loaders agree, now and in future, on each class in a field's or method's descriptor.
  // Returns the name of a class on which they cannot. It may be called in any thread state.
  std::optional<std::string_view> constrainLoaders(Loader* first, Loader* second,
                                                   std::string_view descriptor);

  // Forgets the loaders and classes of spaces that are not live.
  void dropDeadConstraints();

 private:
  // Loaders that must agree on one name.
  struct Constraint {
    std::vector<Loader*> loaders;
    Class* klass = nullptr;  // Null until one of them loads it.
  };

  struct NameHash {
    using is_transparent = void;
    size_t operator()(std::string_view name) const { return hashName(name); }
  };

  Constraint* findConstraint(const Loader* loader, std::string_view name) REQUIRES(mutex_);
  bool constrain(Loader* first, Loader* second, std::string_view name);

  // It also guards every write to a loader's classes, since each is checked against the other.
  Mutex mutex_{LockRank::Dictionary};
  // No loader is in two constraints on the same name.
  std::unordered_map<std::string, std::vector<Constraint>, NameHash, std::equal_to<>> constraints_
      GUARDED_BY(mutex_);
};

}  // namespace jkiln
