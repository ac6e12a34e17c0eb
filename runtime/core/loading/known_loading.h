#pragma once

#include "runtime/base/throws.h"
#include "runtime/library/known.h"

// Those uses of the library's known classes and methods that may have to load them.

namespace jkiln {

class Thread;

Throws<Class*> loadKnown(Thread& thread, const KnownClass& known);
Throws<Class*> initializeKnown(Thread& thread, const KnownClass& known);

class KnownMethod {
 public:
  constexpr KnownMethod(std::string_view holder, std::string_view name, std::string_view descriptor)
      : holder_(holder), name_(name), descriptor_(descriptor) {}

  // Loads and initializes the holder. It may collect, so call it before reading arguments from handles.
  Throws<Method*> get(Thread& thread) const;

 private:
  std::string_view holder_;
  std::string_view name_;
  std::string_view descriptor_;
  mutable std::atomic<Method*> method_ = nullptr;
};

}  // namespace jkiln
