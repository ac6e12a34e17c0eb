#include "runtime/core/image/heap_archiver.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include <fmt/core.h>

#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/loading/field_layout.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/heap/heap_memory.h"
#include "runtime/heap/object_walk.h"
#include "runtime/library/intern_table.h"
#include "runtime/library/known.h"

namespace jkiln {

namespace {

constinit const KnownClass stringClass("java/lang/String");

bool isEnum(const Class* klass) { return klass->super != nullptr && klass->super->name == "java/lang/Enum"; }

bool isInterned(Object* object) {
  return stringClass.isInstance(object) && the<InternTable>().find(contentOf(object)) == object;
}

}  // namespace

HeapArchiver::HeapArchiver(Thread& thread, ImageDraft& draft) : thread_(thread), draft_(draft) {
  the<LoadedClasses>().forEachClass([&](const Class& klass) {
    const ObjectOffset offset = place(klass.mirror);
    mirrors_.emplace(&klass, offset);
    draft_.copyOf(&klass).mirror = objectAt(kUsualHeapStart + offset);
  });
  translateAll();
}

ObjectOffset HeapArchiver::place(Object* object) {
  const auto offset = static_cast<ObjectOffset>(bytes_.size());
  const auto* first = object->address<uint8_t>(0);
  bytes_.insert(bytes_.end(), first, first + sizeOf(object, object->klass()));
  objects_.push_back(offset);
  untranslated_.emplace_back(object, offset);
  return offset;
}

ObjectOffset HeapArchiver::offsetOf(Object* object) {
  if (const auto known = copies_.find(object); known != copies_.end()) return known->second;
  Class* klass = object->klass();
  const bool isMirror = klass->shape == Shape::Mirror;
  const Class* needed = isMirror ? classOfMirror(object) : klass;
  if (!mirrors_.contains(needed) || isReferenceShape(klass->shape) || klass->hasFinalizer) {
    error_ =
        fmt::format("it would hold {} {}", isMirror ? "the class" : "an instance of", needed->javaName());
    return 0;
  }
  const ObjectOffset offset = isMirror ? mirrors_[needed] : place(object);
  // A table may lie in the order of the hash. A monitor means nothing to another process.
  if (object->status() != 0) {
    at(offset)->status() =
        static_cast<uint32_t>(identityHash(thread_, object)) << status::kPayloadShift | status::kHashed;
  }
  if (isMirror) return offset;

  copies_.emplace(object, offset);
  for (const Class* holder = klass; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->injectedFields) {
      std::memset(&bytes_[offset + field.offset], 0, fieldBytes(field.type));
    }
    if (isEnum(holder)) addStaticsOf(const_cast<Class*>(holder));
  }
  if (isInterned(object)) internedStrings_.push_back(offset);
  return offset;
}

// Its initializer would make other constants than those that are archived.
void HeapArchiver::addStaticsOf(Class* enumClass) {
  if (std::exchange(draft_.copyOf(enumClass).hasArchivedStatics, true)) return;
  Object* mirror = enumClass->mirror;
  const ObjectOffset copy = mirrors_[enumClass];
  const uint32_t start = the<Loading>().classClass->instanceBytes;
  std::memcpy(&bytes_[copy + start], mirror->address<uint8_t>(start), enumClass->mirrorBytes - start);
  auto* first = mirror->address<Narrow>(enumClass->staticReferences.offset);
  const std::span statics(first, enumClass->staticReferences.count);
  translateSlots(copy, mirror, first, first + statics.size());

  // Whoever first uses the class initializes no other.
  for (const Narrow value : statics) {
    for (const Class* klass : classesBehind(widen(value))) {
      if (klass != enumClass && klass != stringClass.ifLoaded())
        error_ = fmt::format("the enum {} holds an instance of {}", enumClass->javaName(), klass->javaName());
    }
  }
}

void HeapArchiver::translateSlots(ObjectOffset copy, const Object* original, Narrow* first,
                                  const Narrow* end) {
  for (const Narrow* slot = first; slot != end; ++slot) {
    if (*slot == Narrow::Null) continue;
    const ObjectOffset target = offsetOf(widen(*slot));
    const uint32_t place = copy + (reinterpret_cast<uintptr_t>(slot) - addressOf(original));
    std::memcpy(&bytes_[place], &target, sizeof target);
    slots_.push_back(place);
  }
}

void HeapArchiver::translateAll() {
  while (!untranslated_.empty()) {
    const auto [object, copy] = untranslated_.back();
    untranslated_.pop_back();
    forEachRun(object, object->klass(),
               [&](Narrow* first, const Narrow* end) { translateSlots(copy, object, first, end); });
  }
}

RootIndex HeapArchiver::addRoot(Object* object) {
  roots_.push_back(object != nullptr ? std::optional(offsetOf(object)) : std::nullopt);
  translateAll();
  return roots_.size() - 1;
}

std::vector<Class*> HeapArchiver::classesBehind(Object* object) {
  std::vector<Class*> classes;
  std::unordered_set<const Object*> seen = {nullptr};
  for (std::vector<Object*> work = {object}; !work.empty();) {
    Object* next = work.back();
    work.pop_back();
    if (!seen.insert(next).second || next->klass()->shape == Shape::Mirror) continue;
    if (!next->klass()->isArray() && std::ranges::count(classes, next->klass()) == 0)
      classes.push_back(next->klass());
    forEachSlot(next, next->klass(), [&](const Narrow* slot) { work.push_back(widen(*slot)); });
  }
  return classes;
}

std::expected<ArchivedHeap, std::string> HeapArchiver::finish() {
  if (!error_.empty()) return std::unexpected(error_);
  Class* arrayClass = the<Loading>().objectClass->arrayClass;
  const auto roots = static_cast<ObjectOffset>(bytes_.size());
  bytes_.resize(roots + arrayClass->arrayBytes(roots_.size()));
  objects_.push_back(roots);
  at(roots)->setClass(arrayClass);
  at(roots)->store<int32_t>(kArrayLengthOffset, static_cast<int32_t>(roots_.size()));
  for (size_t index = 0; index < roots_.size(); ++index) {
    const std::optional<ObjectOffset> root = roots_[index];
    if (!root) continue;
    slots_.push_back(roots + kArrayDataOffset + index * sizeof(Narrow));
    std::memcpy(&bytes_[slots_.back()], &*root, sizeof *root);
  }
  std::ranges::sort(slots_);
  return ArchivedHeap{.bytes = draft_.add(bytes_),
                      .objects = draft_.add(objects_),
                      .slots = draft_.add(slots_),
                      .internedStrings = draft_.add(internedStrings_),
                      .roots = roots};
}

}  // namespace jkiln
