#pragma once

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"
#include "runtime/model/class_space.h"
#include "runtime/model/fingerprints.h"
#include "runtime/model/loader.h"

namespace jkiln {

using PrimitiveTypes = std::array<Class*, static_cast<size_t>(classfile::Type::Reference)>;

// The boot loader as a boot image holds it, with classes of java.base that are loaded but not linked.
struct PreloadedClasses {
  Loader* loader;
  Module* javaBase;
  PrimitiveTypes primitiveTypes;
  std::span<const FingerprintIndex::Row> byFingerprint;
  uint64_t lastModuleId;
  uint64_t loadedCount;
  uint32_t lastSerial;
};

// All classes, by the spaces that they lie in. At first there is only the boot loader, with a java.base that
// is empty unless it was preloaded.
class LoadedClasses : public Part<LoadedClasses> {
 public:
  explicit LoadedClasses(const PreloadedClasses* preloaded = nullptr);
  ~LoadedClasses();

  // But for `byFingerprint`.
  PreloadedClasses describe() const;

  Loader* bootLoader() const { return bootLoader_; }
  // It holds all of the boot loader's packages until the library defines it.
  Module* javaBase() const { return javaBase_; }
  uint64_t newModuleId() { return ++lastModuleId_; }

  uint32_t newSerial() { return ++lastSerial_; }
  // For the first the world is stopped, and for the second the thread is in the Java state.
  void noteUnloaded(uint32_t serial) {
    isUnloaded_.resize(lastSerial_ + 1);
    isUnloaded_[serial] = true;
  }
  bool isLoaded(uint32_t serial) const {
    return serial != 0 && serial <= lastSerial_ && (serial >= isUnloaded_.size() || !isUnloaded_[serial]);
  }

  void addSpace(ClassSpace* space);

  // For these the world is stopped, or no other thread defines classes yet.
  std::span<ClassSpace* const> spaces() const NO_LOCK_ANALYSIS { return spaces_; }
  template <typename Visit>
  void forEachClass(Visit visit) const {
    for (const ClassSpace* space : spaces()) {
      for (Class* klass = space->firstClass(); klass != nullptr; klass = klass->nextInSpace) {
        visit(*klass);
      }
    }
  }
  // Frees the spaces that are not `isLive`, with the loaders whose own they are.
  void deleteDeadSpaces();

  PrimitiveTypes primitiveTypes{};
  FingerprintIndex byFingerprint;
  // Since the start, without arrays and primitive types.
  std::atomic<uint64_t> loadedCount = 0;
  std::atomic<uint64_t> unloadedCount = 0;

 private:
  Mutex mutex_{LockRank::ClassSpaces};
  std::vector<ClassSpace*> spaces_ GUARDED_BY(mutex_);
  std::atomic<uint64_t> lastModuleId_ = 0;
  std::atomic<uint32_t> lastSerial_ = 0;
  std::vector<bool> isUnloaded_;
  MetadataArena bootLoaderHome_;
  Loader* bootLoader_ = nullptr;
  Module* javaBase_ = nullptr;
};

inline Loader* bootLoader() { return the<LoadedClasses>().bootLoader(); }
inline Module* javaBaseModule() { return the<LoadedClasses>().javaBase(); }
inline bool isJavaBaseDefined() { return javaBaseModule()->object != nullptr; }

inline Class* primitiveClass(classfile::Type type) {
  return the<LoadedClasses>().primitiveTypes[static_cast<size_t>(type)];
}
inline Class* primitiveArrayClass(classfile::Type element) {
  return primitiveClass(element)->arrayClass.load(std::memory_order_relaxed);
}

// Loads nothing, and may be called in any thread state. Null if `loader` has not loaded it.
Class* findLoadedClass(const Loader* loader, std::string_view name);

}  // namespace jkiln
