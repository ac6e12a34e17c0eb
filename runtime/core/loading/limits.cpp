#include "runtime/core/loading/limits.h"

#include <algorithm>
#include <unordered_set>

#include "classfile/limits.h"
#include "runtime/base/metadata_arena.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/unloading.h"

namespace jkiln {
namespace {

constexpr size_t kMaxSupertypes = 1024;
// For what loaded classes take as they link and run, where nothing can be thrown.
constexpr size_t kReserveBytes = size_t{16} << 20;

// Stops once the limit is passed.
size_t countInterfaces(Supertypes supertypes) {
  std::unordered_set<const Class*> all(supertypes.super->allInterfaces.begin(),
                                       supertypes.super->allInterfaces.end());
  for (const Class* direct : supertypes.interfaces) {
    all.insert(direct);
    all.insert(direct->allInterfaces.begin(), direct->allInterfaces.end());
    if (all.size() > kMaxSupertypes) break;
  }
  return all.size();
}

}  // namespace

Throws<> checkRoomForClass(Thread& thread, size_t fileBytes) {
  if (fileBytes > classfile::kMaxClassBytes) {
    return throwFormatted(thread, "java/lang/ClassFormatError",
                          "A class file of {} bytes is larger than the limit of {}", fileBytes,
                          classfile::kMaxClassBytes);
  }
  // The file is copied, and its tables take about as much again.
  return makeRoomForMetadata(
      thread, [&] { return MetadataArena::canAllocate(std::max(2 * fileBytes, kReserveBytes)); });
}

Throws<> checkSupertypeCount(Thread& thread, const classfile::ClassFile& file, Supertypes supertypes) {
  if (supertypes.super == nullptr) return {};
  size_t classCount = 0;
  for (const Class* super = supertypes.super; super != nullptr; super = super->super) {
    ++classCount;
  }
  size_t withRepeats = supertypes.super->allInterfaces.size();
  for (const Class* direct : supertypes.interfaces) {
    withRepeats += 1 + direct->allInterfaces.size();
  }
  if (classCount + withRepeats <= kMaxSupertypes) return {};
  if (classCount + countInterfaces(supertypes) <= kMaxSupertypes) return {};
  return throwFormatted(thread, "java/lang/LinkageError",
                        "class {} has more superclasses and interfaces than the limit of {}",
                        classfile::dottedName(file.name), kMaxSupertypes);
}

}  // namespace jkiln
