#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "runtime/base/part.h"
#include "runtime/base/throws.h"
#include "runtime/heap/collector.h"
#include "runtime/model/class_space.h"

// Class unloading (JLS 12.7), which ends every marking.

namespace jkiln {

// The source of the roots of classes. For marking, those of a ClassSpace count only once
// its keeper is marked, and those of compiled code only once all the classes that it uses are live. The
// collector, for its part, marks the mirror of each collectable class of which it marks an instance.
class ClassUnloader final : public Part<ClassUnloader>, RootSource, CollectionObserver, Unloader {
 public:
  explicit ClassUnloader(Collector& collector);

  // For a class that is about to be defined. Collects if metadata has doubled since the last time, for
  // classes may be dying while the heap stays calm. Throws OutOfMemoryError if more of it lives than the
  // options allow.
  Throws<> relieveMetadataPressure(Thread& thread, const Class& klass);

 private:
  static constexpr size_t kFirstMetadataThreshold = 64 * kMiB;

  size_t partCount(const RootScan& scan) override;
  void visitPart(const RootScan& scan, size_t part, RootVisitor& visitor) override;
  void beforeCollection(const Pause& pause) override;
  void afterCollection(const Pause& pause) override;
  bool visitImpliedRoots(RootVisitor& visitor, Liveness& marks) override;
  void unload() override;

  void begin(RootVisitor& visitor);
  void releaseDeadCode() const;

  std::atomic<size_t> metadataThreshold_ = kFirstMetadataThreshold;

  std::atomic<bool> hasAskedToCollect_ = false;

  // Of the pause that is under way.
  const Pause* pause_ = nullptr;
  bool hasBegun_ = false;
  std::vector<ClassSpace*> unreachedSpaces_;
  std::vector<CompiledMethod*> unreachedCode_;
};

// Unless `hasRoom()`, unloads all that it can, and throws OutOfMemoryError if that does not help.
Throws<> makeRoomForMetadata(Thread& thread, const std::function<bool()>& hasRoom);

}  // namespace jkiln
