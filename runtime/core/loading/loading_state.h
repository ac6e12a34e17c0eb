#pragma once

#include <array>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"
#include "runtime/core/loading/boot_classes.h"

namespace jkiln {

// What loading keeps besides the classes and the Dictionary.
struct Loading : Part<Loading> {
  BootClassPath bootClassPath;
  Mutex loaderCreationMutex{LockRank::LoaderCreation};

  // startLoading sets these.
  Class* objectClass = nullptr;
  Class* classClass = nullptr;
  std::array<Class*, 2> arrayInterfaces{};
};

}  // namespace jkiln
