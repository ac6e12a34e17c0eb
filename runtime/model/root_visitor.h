#pragma once

#include <atomic>
#include <cstdint>

namespace jkiln {

// How collectors see roots. A root may be null, and is offered at most once in each phase of a collection.
// The visitor of weak roots sets those whose objects have died to null.
class RootVisitor {
 public:
  virtual void visit(Object*& root) = 0;

 protected:
  ~RootVisitor() = default;
};

// Lets young collections pass over a group of roots for as long as all of them are old.
class YoungRootFilter {
 public:
  // After each store into one of the roots.
  void noteChange() { mayHaveYoung_.store(true, std::memory_order_relaxed); }

  // `visitAll(visitor)` offers the whole group. With a `youngStart` of zero, every root is wanted.
  template <typename VisitAll>
  void visit(RootVisitor& visitor, uintptr_t youngStart, VisitAll visitAll) {
    if (youngStart == 0) return visitAll(visitor);
    if (!mayHaveYoung_.load(std::memory_order_relaxed)) return;
    OnlyYoung filter(visitor, youngStart);
    visitAll(filter);
    mayHaveYoung_.store(filter.anyStaysYoung, std::memory_order_relaxed);
  }

 private:
  struct OnlyYoung final : RootVisitor {
    OnlyYoung(RootVisitor& visitor, uintptr_t start) : target(visitor), youngStart(start) {}

    void visit(Object*& root) override {
      if (reinterpret_cast<uintptr_t>(root) < youngStart) return;
      target.visit(root);
      anyStaysYoung |= reinterpret_cast<uintptr_t>(root) >= youngStart;
    }

    RootVisitor& target;
    const uintptr_t youngStart;
    bool anyStaysYoung = false;
  };

  std::atomic<bool> mayHaveYoung_ = true;
};

}  // namespace jkiln
