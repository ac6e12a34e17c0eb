#pragma once

#include <functional>
#include <vector>

#include "runtime/heap/handle.h"
#include "runtime/support/throws.h"

// Class unloading (JLS 12.7), which is part of every full collection.
namespace jkiln {

struct Class;
class ClassSpace;
struct CompiledMethod;
class StoppedWorld;
class Thread;

// Stands in for visitClassRoots and visitCodeRoots while a collection marks. The roots of a ClassSpace count
// only once its keeper is marked, and those of compiled code only once all the classes that it uses are live.
// The collector, for its part, marks the mirror of each collectable class of which it marks an instance.
class ClassUnloader {
 public:
  explicit ClassUnloader(const StoppedWorld& world);

  // Visits the roots that the marks so far have come to imply. False if there were none.
  bool visitImpliedRoots(RootVisitor& visitor, WeakVisitor& marks);
  // After marking: frees what was never reached, and erases every trace of it.
  void unload();

 private:
  void visitRunningClasses(RootVisitor& visitor) const;
  void releaseDeadCode() const;

  const StoppedWorld& world_;
  bool hasVisitedFrames_ = false;
  std::vector<ClassSpace*> unreachedSpaces_;
  std::vector<CompiledMethod*> unreachedCode_;
};

// For a class that is about to be defined. Collects if metadata has doubled since the last time, for classes
// may be dying while the heap stays calm. Throws OutOfMemoryError if more of it lives than the options allow.
Throws<> relieveMetadataPressure(Thread& thread, const Class& klass);
// Unless `hasRoom()`, unloads all that it can, and throws OutOfMemoryError if that does not help.
Throws<> makeRoomForMetadata(Thread& thread, const std::function<bool()>& hasRoom);

}  // namespace jkiln
