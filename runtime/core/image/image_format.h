#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/base/metadata_range.h"
#include "runtime/base/reservation.h"
#include "runtime/core/loading/class_memos.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {

// A boot image is a piece of a VM's memory, which is mapped at the address where it was made. So it holds
// plain pointers, but only into itself. docs/start-up.md describes it.

inline constexpr uint32_t kImageFormat = 1;
// That of the header. It lies above all other metadata.
inline constexpr uintptr_t kImageStart = MetadataRange::kUsualEnd;
// The start holds the classes that every run links, and so writes.
inline constexpr size_t kImageHotBytes = kHugePageBytes;

// The place of an object among ArchivedHeap::bytes.
using ObjectOffset = uint32_t;
// The index of an object in the array ArchivedHeap::roots.
using RootIndex = uint32_t;

// A static field that the library's initializer asks the VM for.
struct ArchivedField {
  const Field* field;
  RootIndex value;
  std::span<Class* const> classes;  // Of the objects that the value leads to.
  bool holdsModuleGraph;
};

struct ArchivedPackage {
  std::string_view name;
  bool isExportedToAll;
  bool isExportedToUnnamed;
  std::span<const uint32_t> exportedTo;  // As ArchivedModule::reads.
};

struct ArchivedModule {
  std::string_view name;
  std::string_view version;
  std::string_view location;
  RootIndex object;
  RootIndex classLoader;
  bool isOpen;
  bool readsAllUnnamed;
  std::span<const uint32_t> reads;  // Indices of ImageHeader::modules.
  std::span<const ArchivedPackage> packages;
};

// These objects are copied to the start of the old space. Class::mirror is right if that is kUsualHeapStart.
struct ArchivedHeap {
  std::span<const uint8_t> bytes;
  std::span<const ObjectOffset> objects;
  std::span<const uint32_t>
      slots;  // The offsets of the references that are not null. Each holds an ObjectOffset.
  std::span<const ObjectOffset> internedStrings;
  ObjectOffset roots;
};

// How every format begins.
struct ImageLabel {
  std::array<char, 8> magic = {'j', 'k', 'i', 'l', 'n', 'i', 'm', 'g'};
  uint64_t format = kImageFormat;
  uint64_t build = 0;
  uint64_t fileBytes = 0;

  bool operator==(const ImageLabel&) const = default;
};

struct ImageHeader {
  ImageLabel label;
  uint64_t checksum;  // Of all that follows it.

  // Every class of java.base that went into the image or ran to make it, one to a line, and a hash of their
  // files.
  std::string_view sourceClasses;
  uint64_t sourceHash;

  PreloadedClasses classes;
  ArchivedHeap heap;
  std::span<const ArchivedField> fields;
  std::span<const ArchivedModule> modules;
  std::span<const ClassMemos::Memo> memos;
};

}  // namespace jkiln
