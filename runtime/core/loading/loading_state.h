#pragma once

#include <span>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"
#include "runtime/core/loading/boot_classes.h"

namespace jkiln {

// What loading keeps besides the classes and the Dictionary.
struct Loading : Part<Loading> {
  BootClassPath bootClassPath;
  Mutex loaderCreationMutex{LockRank::LoaderCreation};

  std::atomic<bool> areModulesUp = false;
  // Of the class files that redefinitions have replaced, since a marking.
  std::atomic<size_t> supersededBytes = 0;

  // startLoading sets these.
  Class* objectClass = nullptr;
  Class* classClass = nullptr;
  std::span<Class* const> arrayInterfaces;
};

}  // namespace jkiln
