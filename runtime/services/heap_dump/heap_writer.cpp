#include "runtime/services/heap_dump/heap_writer.h"

#include <functional>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "runtime/base/warning.h"
#include "runtime/code/stack_walk.h"
#include "runtime/core/concurrency/stack_chunk.h"
#include "runtime/core/loading/mirrors.h"
#include "runtime/heap/global_slots.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/heap_walk.h"
#include "runtime/heap/object_walk.h"
#include "runtime/library/release.h"
#include "runtime/library/virtual_thread_object.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {

namespace {

using classfile::Type;
using Entry = HprofFile::Entry;
using Id = HprofFile::Id;
using Tag = HprofFile::Tag;

constexpr uint32_t kIdBytes = sizeof(Id);
constexpr uint32_t kNumberBytes = sizeof(uint32_t);
// Every class and object has to name the trace of its allocation, and names this empty one.
constexpr uint32_t kNoTrace = 1;
constexpr uint32_t kLongestArrayBytes = UINT32_MAX - 64;
constexpr std::string_view kRootsName = "<roots>";

Id idOf(const void* address) { return reinterpret_cast<Id>(address); }
Id idOf(Ref object) { return idOf(object.get()); }
Id mirrorIdOf(const Class* klass) { return klass != nullptr ? idOf(klass->mirror) : 0; }

class RootList final : public RootVisitor {
 public:
  void visit(Object*& root) override {
    if (root != nullptr) roots.push_back(root);
  }

  std::vector<Object*> roots;
};

template <typename Visit>
void forEachDeclaredField(const Class& klass, bool isStatic, Visit visit) {
  for (const std::span<Field> fields : {klass.fields, klass.injectedFields}) {
    for (const Field& field : fields) {
      if (field.isStatic() == isStatic) visit(field);
    }
  }
}

class HeapWriter {
 public:
  HeapWriter(const StoppedWorld& world, HprofFile& file) : world_(world), file_(file) {}

  // Readers want the records of each kind together, and ahead of those that name them.
  void write() {
    findUnmountedThreads();
    forEachClass([&](const Class& klass) { writeTextsOf(klass); });
    forEachStack([&](Ref /*thread*/, StackWalk walk) { writeTextsOf(walk); });
    forEachClass([&](const Class& klass) { writeLoading(klass); });
    file_.beginRecord(Tag::Trace, 3 * kNumberBytes);
    file_.put(kNoTrace, /*thread=*/uint32_t{0}, /*frames=*/uint32_t{0});
    forEachStack([&](Ref /*thread*/, StackWalk walk) { writeTrace(walk); });

    forEachClass([&](const Class& klass) { writeClass(klass); });
    forEachHeapObject(world_, [&](Ref object) { writeObject(object); });
    forEachStack([&](Ref thread, StackWalk walk) { writeRootsOf(thread, walk); });
    writeOtherRoots();
    writeRootsOfSpaces();
  }

 private:
  template <typename Visit>
  static void forEachClass(Visit visit) {
    the<LoadedClasses>().forEachClass([&](const Class& klass) {
      if (klass.mirror != nullptr && !klass.isPrimitive()) visit(klass);
    });
  }

  void findUnmountedThreads() {
    if (!jdkRelease().hasVirtualThreads) return;
    forEachHeapObject(world_, [&](Ref object) {
      if (!VirtualThreadObject::isOne(object)) return;
      const Ref continuation = VirtualThreadObject(object).continuation();
      if (continuation && StackChunk::of(continuation).isSuspended())
        unmountedThreads_.push_back(object.get());
    });
  }

  // In the same order each time. Meanwhile `threadSerial_` is that of the thread.
  void forEachStack(const std::function<void(Ref thread, StackWalk walk)>& visit) {
    threadSerial_ = 0;
    const auto visitNext = [&](Ref thread, const StackWalk& walk) {
      ++threadSerial_;
      visit(thread, walk);
    };
    for (const Thread* thread : world_.threads()) {
      if (thread->object == nullptr) continue;
      visitNext(thread->object, StackWalk::ofCarrier(*thread));
      if (thread->mountFrame != nullptr) visitNext(thread->currentObject, StackWalk(*thread));
    }
    for (Object* thread : unmountedThreads_) {
      StackChunk::of(VirtualThreadObject(thread).continuation()).walk([&](const StackWalk& walk) {
        visitNext(thread, walk);
      });
    }
  }
  uint32_t traceSerial() const { return kNoTrace + threadSerial_; }

  // A text's id is a small number, which no object has.
  Id textId(std::string_view text) const { return textIds_.at(text); }

  void writeText(std::string_view text) {
    const auto [row, isNew] = textIds_.try_emplace(text, textIds_.size() + 1);
    if (!isNew) return;
    file_.beginRecord(Tag::Text, kIdBytes + text.size());
    file_.put(row->second);
    file_.putText(text);
  }

  void writeTextsOf(const Class& klass) {
    writeText(kRootsName);
    writeText(klass.name);
    for (const bool isStatic : {false, true}) {
      forEachDeclaredField(klass, isStatic, [&](const Field& field) { writeText(field.name()); });
    }
    if (&klass != klass.mirror->klass()) return;
    forEachDeclaredField(klass, /*isStatic=*/false, [&](const Field& field) {
      if (field.type == Type::Reference)
        writeText(
            mirrorFieldNames_.try_emplace(field.offset, fmt::format("<{}>", field.name())).first->second);
    });
  }

  void writeTextsOf(StackWalk& walk) {
    for (; !walk.done(); walk.next()) {
      for (const std::string_view text :
           {walk.method()->name(), walk.method()->descriptor(), walk.body().pool.file->sourceFile}) {
        writeText(text);
      }
    }
  }

  void writeLoading(const Class& klass) {
    file_.beginRecord(Tag::LoadClass, 2 * (kNumberBytes + kIdBytes));
    file_.put(klass.serial, mirrorIdOf(&klass), kNoTrace, textId(klass.name));
  }

  void writeTrace(StackWalk& walk) {
    constexpr int32_t kNativeLine = -3;
    const Id firstFrame = nextFrameId_;
    for (; !walk.done(); walk.next()) {
      const Method& method = *walk.method();
      const int32_t line =
          method.kind == MethodKind::Bytecode ? walk.body().code.lineAt(walk.bci()) : kNativeLine;
      file_.beginRecord(Tag::Frame, 4 * kIdBytes + 2 * kNumberBytes);
      file_.put(nextFrameId_++, textId(method.name()), textId(method.descriptor()),
                textId(walk.body().pool.file->sourceFile), method.holder->serial,
                static_cast<uint32_t>(line));
    }
    const auto frameCount = static_cast<uint32_t>(nextFrameId_ - firstFrame);
    file_.beginRecord(Tag::Trace, 3 * kNumberBytes + frameCount * kIdBytes);
    file_.put(traceSerial(), threadSerial_, frameCount);
    for (Id frame = firstFrame; frame < nextFrameId_; ++frame) {
      file_.put(frame);
    }
  }

  void putValue(Ref holder, const Field& field) {
    switch (field.type == Type::Reference ? 0 : HprofFile::bytesOf(field.type)) {
      case 0: return file_.put(idOf(holder->loadRef(field.offset)));
      case 1: return file_.put(holder->load<uint8_t>(field.offset));
      case 2: return file_.put(holder->load<uint16_t>(field.offset));
      case 4: return file_.put(holder->load<uint32_t>(field.offset));
      default: return file_.put(holder->load<uint64_t>(field.offset));
    }
  }

  // What an instance takes in the file.
  uint32_t valueBytesOf(const Class& klass) {
    if (const auto known = valueBytes_.find(&klass); known != valueBytes_.end()) return known->second;
    uint32_t bytes = klass.super != nullptr ? valueBytesOf(*klass.super) : 0;
    forEachDeclaredField(klass, /*isStatic=*/false,
                         [&](const Field& field) { bytes += HprofFile::bytesOf(field.type); });
    return valueBytes_[&klass] = bytes;
  }

  // The format has no place for what a java.lang.Class itself refers to, so that appears as static fields.
  std::vector<std::pair<Id, Id>> hiddenStaticsOf(const Class& klass) const {
    std::vector<std::pair<Id, Id>> statics;
    for (const auto& [offset, name] : mirrorFieldNames_) {
      if (const Ref value = klass.mirror->loadRef(offset)) statics.emplace_back(textId(name), idOf(value));
    }
    if (klass.space->isCollectable()) statics.emplace_back(textId(kRootsName), idOf(klass.space));
    return statics;
  }

  void writeClass(const Class& klass) {
    const std::vector<std::pair<Id, Id>> hidden = hiddenStaticsOf(klass);
    std::vector<const Field*> statics;
    std::vector<const Field*> fields;
    forEachDeclaredField(klass, /*isStatic=*/true, [&](const Field& field) { statics.push_back(&field); });
    forEachDeclaredField(klass, /*isStatic=*/false, [&](const Field& field) { fields.push_back(&field); });
    uint32_t bytes = 7 * kIdBytes + 2 * kNumberBytes + 3 * sizeof(uint16_t) +
                     (statics.size() + hidden.size() + fields.size()) * (kIdBytes + 1) +
                     hidden.size() * kIdBytes;
    for (const Field* field : statics) {
      bytes += HprofFile::bytesOf(field->type);
    }

    file_.beginEntry(Entry::Class, bytes);
    file_.put(mirrorIdOf(&klass), kNoTrace, mirrorIdOf(klass.super), idOf(klass.loader->object().get()),
              /*signers=*/Id{0}, idOf(protectionDomainOf(&klass)), /*reserved=*/Id{0}, Id{0},
              valueBytesOf(klass),
              /*constants=*/uint16_t{0});
    file_.put(static_cast<uint16_t>(statics.size() + hidden.size()));
    for (const Field* field : statics) {
      file_.put(textId(field->name()), HprofFile::codeOf(field->type));
      putValue(klass.mirror, *field);
    }
    for (const auto [name, value] : hidden) {
      file_.put(name, HprofFile::codeOf(Type::Reference), value);
    }
    file_.put(static_cast<uint16_t>(fields.size()));
    for (const Field* field : fields) {
      file_.put(textId(field->name()), HprofFile::codeOf(field->type));
    }
  }

  void writeObject(Ref object) {
    const Class& klass = *object->klass();
    if (klass.isArray()) return writeArray(object);
    if (klass.shape == Shape::Mirror && !classOfMirror(object)->isPrimitive()) return;
    const uint32_t bytes = valueBytesOf(klass);
    file_.beginEntry(Entry::Instance, 2 * (kIdBytes + kNumberBytes) + bytes);
    file_.put(idOf(object), kNoTrace, mirrorIdOf(&klass), bytes);
    for (const Class* each = &klass; each != nullptr; each = each->super) {
      forEachDeclaredField(*each, /*isStatic=*/false, [&](const Field& field) { putValue(object, field); });
    }
  }

  void writeArray(Ref array) {
    const Type type = array->klass()->component->type;
    const uint32_t elementBytes = HprofFile::bytesOf(type);
    const uint32_t length = std::min<uint32_t>(array->length(), kLongestArrayBytes / elementBytes);
    if (std::cmp_less(length, array->length()))
      warn("the heap dump has only {} of the {} elements of a {}", length, array->length(),
           array->klass()->javaName());
    if (type == Type::Reference)
      return writeReferences(idOf(array), *array->klass(), length,
                             [&](size_t index) { return array->element(index); });
    file_.beginEntry(Entry::PrimitiveArray, kIdBytes + 2 * kNumberBytes + 1 + length * elementBytes);
    file_.put(idOf(array), kNoTrace, length, HprofFile::codeOf(type));
    file_.putElements(array->address<uint8_t>(kArrayDataOffset), length, elementBytes);
  }

  template <typename ElementAt>
  void writeReferences(Id id, const Class& klass, uint32_t length, ElementAt elementAt) {
    file_.beginEntry(Entry::ReferenceArray, 2 * (kIdBytes + kNumberBytes) + length * kIdBytes);
    file_.put(id, kNoTrace, length, mirrorIdOf(&klass));
    for (uint32_t index = 0; index < length; ++index) {
      file_.put(idOf(Ref(elementAt(index))));
      file_.drainIfFull();
    }
  }

  template <typename... Details>
  void writeRoot(Entry entry, Ref object, Details... details) {
    file_.beginEntry(entry, (kIdBytes + ... + sizeof details));
    file_.put(idOf(object), details...);
  }

  void writeRootsOf(Ref thread, StackWalk& walk) {
    // The collector finds those of a running frame again.
    const bool isFoundAgain = !walk.done() && !walk.isFrozen();
    writeRoot(Entry::ThreadRoot, thread, threadSerial_, traceSerial());
    if (isFoundAgain || !VirtualThreadObject::isOne(thread)) roots_.insert(thread.get());
    for (uint32_t depth = 0; !walk.done(); walk.next(), ++depth) {
      std::vector<Object*> objects = walk.monitors();
      for (const StackWalk::TypedSlot& local : walk.locals()) {
        if (local.isReference) objects.push_back(local.value.object);
      }
      for (Object* object : objects) {
        if (object == nullptr) continue;
        writeRoot(Entry::FrameRoot, object, threadSerial_, depth);
        if (isFoundAgain) roots_.insert(object);
      }
    }
  }

  void writeOtherRoots() {
    const SlotPool& globals = the<GlobalSlots>().poolOf(Strength::Strong);
    for (size_t part = 0; part < globals.partCount(); ++part) {
      globals.forEachTaken(part, [&](uint32_t index) {
        Object** slot = globals.at<Object*>(index);
        if (*slot == nullptr) return;
        writeRoot(Entry::GlobalRoot, *slot, idOf(slot));
        roots_.insert(*slot);
      });
    }
    RootList strong;
    Workers alone;
    RootParts(the<Heap>().collector().roots(), {RootKind::Strong}, {.threads = world_.threads()})
        .visitAll(alone, strong);
    writeNewRoots(strong.roots);
  }

  void writeNewRoots(const std::vector<Object*>& objects) {
    for (Object* object : objects) {
      if (!roots_.insert(object).second) continue;
      const bool isClass = object->klass()->shape == Shape::Mirror && !classOfMirror(object)->isPrimitive();
      writeRoot(isClass ? Entry::ClassRoot : Entry::OtherRoot, object);
    }
  }

  // Those of classes that may be unloaded are no roots to a reader, who would blame them for a leak of their
  // loader. They make up an array, which each of those classes refers to.
  void writeRootsOfSpaces() {
    const Class& arrayClass = *findLoadedClass(bootLoader(), "java/lang/Object")->arrayClass;
    for (ClassSpace* space : the<LoadedClasses>().spaces()) {
      RootList own;
      space->visitRoots(own);
      if (space->isCollectable()) {
        writeReferences(idOf(space), arrayClass, own.roots.size(),
                        [&](size_t index) { return own.roots[index]; });
      } else {
        writeNewRoots(own.roots);
      }
    }
  }

  const StoppedWorld& world_;
  HprofFile& file_;
  std::vector<Object*> unmountedThreads_;
  std::unordered_map<std::string_view, Id> textIds_;
  std::map<uint32_t, std::string> mirrorFieldNames_;  // By offset.
  std::unordered_map<const Class*, uint32_t> valueBytes_;
  std::unordered_set<const Object*> roots_;  // Those that have been written.
  uint32_t threadSerial_ = 0;
  Id nextFrameId_ = 1;
};

}  // namespace

void writeHeap(const StoppedWorld& world, HprofFile& file) { HeapWriter(world, file).write(); }

}  // namespace jkiln
