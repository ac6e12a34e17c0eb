#pragma once

#include "runtime/base/check.h"

namespace jkiln {

// A piece of the VM's state. The Vm (runtime/vm/vm.h) owns one of each kind, and makes them in the order of
// the layers; a test makes just those that it needs. Code that is handed none reaches one as `the<Heap>()`.
template <typename T>
class Part {
 public:
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;

 private:
  friend T;
  template <typename U>
  friend U& the();

  Part() {
    JKILN_CHECK(instance == nullptr);
    instance = this;
  }
  ~Part() { instance = nullptr; }

  static inline constinit Part* instance = nullptr;
};

template <typename T>
T& the() {
  JKILN_ASSERT(Part<T>::instance != nullptr);
  return static_cast<T&>(*Part<T>::instance);
}

}  // namespace jkiln
