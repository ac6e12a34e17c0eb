#pragma once

#include <atomic>
#include <string_view>

#include "runtime/loading/class.h"
#include "runtime/support/throws.h"

// Parts of the class library that the VM uses by name. Each is looked up at its first use; one that is
// missing is fatal, with its name. Declare them beside their users:
//
//   constinit KnownField stringValue("java/lang/String", "value", "[B");
namespace jkiln {

class KnownClass {
 public:
  constexpr explicit KnownClass(std::string_view name) : name_(name) {}

  // Null if the boot loader has not loaded it, in which case it has no instances either.
  Class* ifLoaded() { return class_ != nullptr ? class_.load() : find(); }
  Throws<Class*> load(Thread& thread);
  Throws<Class*> initialize(Thread& thread);
  // False for null.
  bool isInstance(Ref object) {
    return object && ifLoaded() != nullptr && object->klass()->isSubtypeOf(class_);
  }

 private:
  Class* find();

  std::string_view name_;
  std::atomic<Class*> class_ = nullptr;
};

// A field of a class that is already loaded. It may be one that the VM injects.
class KnownField {
 public:
  constexpr KnownField(std::string_view holder, std::string_view name, std::string_view descriptor)
      : holder_(holder), name_(name), descriptor_(descriptor) {}

  uint32_t offset() {
    const uint32_t known = offset_.load(std::memory_order_relaxed);
    return known != 0 ? known : find();
  }

 private:
  uint32_t find();

  std::string_view holder_;
  std::string_view name_;
  std::string_view descriptor_;
  std::atomic<uint32_t> offset_ = 0;
};

class KnownMethod {
 public:
  constexpr KnownMethod(std::string_view holder, std::string_view name, std::string_view descriptor)
      : holder_(holder), name_(name), descriptor_(descriptor) {}

  // Loads and initializes the holder. It may collect, so call it before reading arguments from handles.
  Throws<Method*> get(Thread& thread);

 private:
  std::string_view holder_;
  std::string_view name_;
  std::string_view descriptor_;
  std::atomic<Method*> method_ = nullptr;
};

}  // namespace jkiln
