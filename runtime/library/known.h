#pragma once

#include <atomic>
#include <string_view>

#include "runtime/heap/object.h"
#include "runtime/model/class.h"
#include "runtime/model/handle.h"

// Parts of the class library that the VM uses by name. Each is looked up at its first use; one that is
// missing is fatal, with its name. Declare them beside their users:
//
//   constinit const KnownField stringValue("java/lang/String", "value", "[B");
namespace jkiln {

class KnownClass {
 public:
  constexpr explicit KnownClass(std::string_view name) : name_(name) {}

  // Null if the boot loader has not loaded it, in which case it has no instances either.
  Class* ifLoaded() const { return class_ != nullptr ? class_.load() : find(); }
  // False for null.
  bool isInstance(Ref object) const {
    return object && ifLoaded() != nullptr && object->klass()->isSubtypeOf(class_);
  }

  std::string_view name() const { return name_; }

 private:
  Class* find() const;

  std::string_view name_;
  mutable std::atomic<Class*> class_ = nullptr;
};

// A field of a class that is already loaded. It may be one that the VM injects.
class KnownField {
 public:
  constexpr KnownField(std::string_view holder, std::string_view name, std::string_view descriptor)
      : holder_(holder), name_(name), descriptor_(descriptor) {}

  uint32_t offset() const {
    const uint32_t known = offset_.load(std::memory_order_relaxed);
    return known != 0 ? known : find();
  }

  // With no call, which would make its caller save registers.
  uint32_t offsetFoundBefore() const { return offset_.load(std::memory_order_relaxed); }

 private:
  uint32_t find() const;

  std::string_view holder_;
  std::string_view name_;
  std::string_view descriptor_;
  mutable std::atomic<uint32_t> offset_ = 0;
};

inline Ref getField(Ref object, const KnownField& field) { return object->loadRef(field.offset()); }

template <typename T>
T getField(Ref object, const KnownField& field) {
  return object->load<T>(field.offset());
}

// These read the handle after their last argument, so that argument may be a call that collects.
inline void setField(Handle object, const KnownField& field, Ref value) {
  object->storeRef(field.offset(), value);
}

template <typename T>
void setField(Handle object, const KnownField& field, std::type_identity_t<T> value) {
  object->store<T>(field.offset(), value);
}

inline void setElement(Handle array, size_t index, Ref value) { array->setElement(index, value); }

}  // namespace jkiln
