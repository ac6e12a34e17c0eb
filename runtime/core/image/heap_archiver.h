#pragma once

#include <expected>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/core/image/image_draft.h"
#include "runtime/threads/thread.h"

namespace jkiln {

// Copies objects for an image. Between its first root and its end, nothing may collect.
class HeapArchiver {
 public:
  // Takes the mirrors of all classes, none of which has been initialized. No other class may be archived.
  HeapArchiver(Thread& thread, ImageDraft& draft);

  // With all that it leads to.
  RootIndex addRoot(Object* object);
  // The classes of all that an object leads to, in the order in which they are met.
  static std::vector<Class*> classesBehind(Object* object);

  // The error names an object that would not be the same in another process.
  std::expected<ArchivedHeap, std::string> finish();

 private:
  ObjectOffset place(Object* object);
  ObjectOffset offsetOf(Object* object);
  void addStaticsOf(Class* enumClass);
  void translateSlots(ObjectOffset copy, const Object* original, Narrow* first, const Narrow* end);
  void translateAll();
  Object* at(ObjectOffset offset) { return reinterpret_cast<Object*>(&bytes_[offset]); }

  Thread& thread_;
  ImageDraft& draft_;
  std::vector<uint8_t> bytes_;
  std::vector<ObjectOffset> objects_;
  std::vector<uint32_t> slots_;
  std::vector<ObjectOffset> internedStrings_;
  std::vector<std::optional<ObjectOffset>> roots_;
  std::unordered_map<const Class*, ObjectOffset> mirrors_;
  std::unordered_map<const Object*, ObjectOffset> copies_;
  std::vector<std::pair<Object*, ObjectOffset>> untranslated_;
  std::string error_;
};

}  // namespace jkiln
