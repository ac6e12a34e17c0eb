#pragma once

#include <atomic>
#include <initializer_list>
#include <span>
#include <vector>

#include "runtime/heap/object.h"
#include "runtime/heap/workers.h"
#include "runtime/model/root_visitor.h"

// All that points into the heap from outside it.

namespace jkiln {

class Thread;

// One visit of the roots. The world is stopped.
struct RootScan {
  std::span<Thread* const> threads;
  uintptr_t youngStart = 0;  // A source may leave out the objects below it.
  bool isWhole = false;      // Else a SweptTable may leave out all objects that cannot move now.
};

// An owner of roots. It divides them into parts, each of which any worker may claim, so parts share no root.
// One should take well under a millisecond.
class RootSource {
 public:
  virtual size_t partCount(const RootScan& scan) = 0;
  virtual void visitPart(const RootScan& scan, size_t part, RootVisitor& visitor) = 0;

 protected:
  ~RootSource() = default;
};

// A source with a part for each thread.
class ThreadRootSource : public RootSource {
 public:
  size_t partCount(const RootScan& scan) final { return scan.threads.size(); }
  void visitPart(const RootScan& scan, size_t part, RootVisitor& visitor) final {
    visitThread(*scan.threads[part], visitor);
  }

 protected:
  ~ThreadRootSource() = default;

  virtual void visitThread(Thread& thread, RootVisitor& visitor) = 0;
};

enum class RootKind : uint8_t {
  Strong,
  OfClasses,  // Strong, but marking starts only from those that the Unloader offers.
  Weak,
};

// What a collection has found alive so far. Any worker may ask.
class Liveness {
 public:
  // Updates `root` and returns true if its object survives; else sets it to null.
  virtual bool survives(Object*& root) = 0;

 protected:
  ~Liveness() = default;
};

// A source of weak roots that has too many for a pause. After marking it drops its dead objects itself, and
// notes those that OldSpace::mayMove.
class SweptTable {
 public:
  // The world is stopped. Until a part has been swept, it must not hand out an object that it has now, and
  // that is old and unmarked. Returns the number of parts.
  virtual size_t beginSweep() = 0;
  // Beside the program.
  virtual void sweepPart(size_t part) = 0;

 protected:
  ~SweptTable() = default;
};

// Tells marking which classes live. In each pause it starts afresh.
class Unloader {
 public:
  // Visits the roots that the marks have come to imply. It is called until there are none, which it says by
  // false.
  virtual bool visitImpliedRoots(RootVisitor& visitor, Liveness& marks) = 0;
  // After marking and before anything moves: drops the roots that were never implied.
  virtual void unload() = 0;

 protected:
  ~Unloader() = default;
};

// Sources are added while the VM is made.
struct RootSet {
  struct Entry {
    RootKind kind;
    RootSource* source;
  };

  void add(RootKind kind, RootSource& source) { entries.push_back({kind, &source}); }

  std::vector<Entry> entries;
  SweptTable* sweptTable = nullptr;
  Unloader* unloader = nullptr;
};

// The parts of all sources of some kinds, for the workers to claim.
class RootParts {
 public:
  RootParts(const RootSet& roots, std::initializer_list<RootKind> kinds, const RootScan& scan);

  // Within a step of the workers: claims and visits one. False if none is left.
  bool visitNext(Workers& workers, RootVisitor& visitor);
  // A step of its own, in which all workers use the one visitor.
  void visitAll(Workers& workers, RootVisitor& visitor);

 private:
  struct Range {
    RootSource* source;
    size_t partCount;
  };

  void visit(size_t part, RootVisitor& visitor) const;

  const RootScan scan_;
  std::vector<Range> ranges_;
  size_t partCount_ = 0;
  std::atomic<size_t> nextPart_ = 0;
};

// Clears the weak roots whose objects have died, and updates the others.
void updateWeakRoots(const RootSet& roots, const RootScan& scan, Workers& workers, Liveness& liveness);

}  // namespace jkiln
