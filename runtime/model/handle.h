#pragma once

#include "runtime/model/ref.h"

namespace jkiln {

// A borrowed view of a slot that the collector updates, as string_view is of a string. The slot belongs to a
// Local, a Global, a frame or a table of roots. A jobject is the same pointer; a null one reads as null.
class Handle {
 public:
  Handle() = default;
  Handle(std::nullptr_t) {}
  explicit Handle(Object* const* slot) : slot_(slot) {}

  Ref get() const { return slot_ == nullptr ? nullptr : *slot_; }
  Object* operator->() const { return *slot_; }
  explicit operator bool() const { return slot_ != nullptr && *slot_ != nullptr; }
  Object* const* slot() const { return slot_; }

 private:
  Object* const* slot_ = nullptr;
};

class Local;

// The part of a Thread that holds its Locals, newest first.
struct LocalList {
  Local* newestLocal = nullptr;
};

// Keeps an object alive, and follows it, until the end of a C++ scope: `const Local name(thread, ref);`.
class Local {
 public:
  explicit Local(LocalList& list, Ref value = {})
      : object_(value.get()), older_(list.newestLocal), list_(list) {
    list.newestLocal = this;
  }
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  ~Local() {
    JKILN_ASSERT(list_.newestLocal == this);
    list_.newestLocal = older_;
  }

  Ref get() const { return object_; }
  void set(Ref value) { object_ = value.get(); }
  Object* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  operator Handle() const { return Handle(&object_); }

  Object*& slot() { return object_; }
  Local* older() const { return older_; }

 private:
  mutable Object* object_;  // The collector writes it even in a const Local.
  Local* older_;
  LocalList& list_;
};

}  // namespace jkiln
