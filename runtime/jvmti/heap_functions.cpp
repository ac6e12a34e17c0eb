// The functions of JVMTI that walk the heap.

#include "runtime/core/objects/objects.h"
#include "runtime/heap/heap_walk.h"
#include "runtime/heap/object_walk.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/jvmti/heap_graph.h"
#include "runtime/library/string_object.h"

namespace jkiln::jvmti {
namespace {

using classfile::Type;

// An object as a callback is told of it. The tag that the callback leaves is kept.
class Subject {
 public:
  Subject(TagTable& tags, Object* described)
      : object(described),
        classTag(tags.get(object->klass()->mirror)),
        bytes(static_cast<jlong>(sizeOf(object, object->klass()))),
        length(object->klass()->isArray() ? object->length() : -1),
        tag(tags.get(object)),
        tags_(tags),
        earlierTag_(tag) {}
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  ~Subject() {
    if (tag != earlierTag_) tags_.set(object, tag);
  }

  Object* const object;
  const jlong classTag;
  const jlong bytes;
  const jint length;
  jlong tag;

 private:
  TagTable& tags_;
  const jlong earlierTag_;
};

// The arguments of the two functions that take jvmtiHeapCallbacks.
struct Request {
  bool admits(const Subject& subject) const {
    const jint excluded =
        (subject.tag != 0 ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
        (subject.classTag != 0 ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
    return (filter & excluded) == 0 && (!mirror || subject.object->klass()->mirror == mirror.get().get());
  }

  jint filter;
  Handle mirror;
  const jvmtiHeapCallbacks& callbacks;
  void* data;
};

bool aborts(jint answer) { return (answer & JVMTI_VISIT_ABORT) != 0; }

// False if a callback has ended the walk.
bool reportPrimitives(Thread& thread, HeapGraph& graph, const Request& request, Subject& subject) {
  Object* object = subject.object;
  const Class* klass = object->klass();
  bool goesOn = true;
  if (const auto callback = request.callbacks.primitive_field_callback) {
    graph.forEachField(object, [&](const Field& field, jint index) {
      if (field.type == Type::Reference || !goesOn) return;
      const jvmtiHeapReferenceInfo info{.field = {index}};
      goesOn =
          !aborts(callback(field.isStatic() ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD,
                           &info, subject.classTag, &subject.tag,
                           valueOf(thread, loadValue(object, field.offset, field.type), field.type),
                           static_cast<jvmtiPrimitiveType>(field.descriptor().front()), request.data));
    });
  }
  if (const auto callback = request.callbacks.array_primitive_value_callback;
      goesOn && callback != nullptr && klass->shape == Shape::PrimitiveArray) {
    return !aborts(callback(subject.classTag, subject.bytes, &subject.tag, subject.length,
                            static_cast<jvmtiPrimitiveType>(klass->name[1]),
                            object->address<void>(kArrayDataOffset), request.data));
  }
  if (const auto callback = request.callbacks.string_primitive_value_callback;
      goesOn && callback != nullptr && klass == kStringClass.ifLoaded() && hasContent(object)) {
    const std::u16string text = toUtf16(object);
    return !aborts(callback(subject.classTag, subject.bytes, &subject.tag,
                            reinterpret_cast<const jchar*>(text.data()), static_cast<jint>(text.size()),
                            request.data));
  }
  return goesOn;
}

Turn reportReference(TagTable& tags, const Request& request, const Reference& reference) {
  const auto callback = request.callbacks.heap_reference_callback;
  Subject to(tags, reference.to);
  if (callback == nullptr || !request.admits(to)) return Turn::Follow;
  std::optional<Subject> other;
  Subject* from = reference.from == reference.to ? &to
                  : reference.from != nullptr    ? &other.emplace(tags, reference.from)
                                                 : nullptr;
  const jvmtiHeapReferenceKind kind = reference.kind;
  const bool hasInfo = kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ||
                       kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT || kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL;
  const jint answer =
      callback(kind, hasInfo ? &reference.info : nullptr, to.classTag, from != nullptr ? from->classTag : 0,
               to.bytes, &to.tag, from != nullptr ? &from->tag : nullptr, to.length, request.data);
  if (aborts(answer)) return Turn::Abort;
  return (answer & JVMTI_VISIT_OBJECTS) != 0 ? Turn::Follow : Turn::Skip;
}

jvmtiError followReferences(Environment& environment, Thread& thread, jint filter, Handle mirror,
                            Handle start, const jvmtiHeapCallbacks& callbacks, const void* data) {
  const Request request{filter, mirror, callbacks, const_cast<void*>(data)};
  const StoppedWorld world(thread);
  HeapGraph graph(world, environment.tags);
  graph.follow(
      start.get().get(),
      [&](const Reference& reference) { return reportReference(environment.tags, request, reference); },
      [&](Object* object) {
        Subject subject(environment.tags, object);
        return !request.admits(subject) || reportPrimitives(thread, graph, request, subject);
      });
  return kOk;
}

// Until `visit` gives false.
void forEachSubject(const StoppedWorld& world, TagTable& tags, const std::function<bool(Subject&)>& visit) {
  bool goesOn = true;
  forEachHeapObject(world, [&](Ref object) {
    if (!goesOn) return;
    Subject subject(tags, object.get());
    goesOn = visit(subject);
  });
}

jvmtiError iterateThroughHeap(Environment& environment, Thread& thread, jint filter, Handle mirror,
                              const jvmtiHeapCallbacks& callbacks, const void* data) {
  const Request request{filter, mirror, callbacks, const_cast<void*>(data)};
  const StoppedWorld world(thread);
  HeapGraph graph(world, environment.tags);
  forEachSubject(world, environment.tags, [&](Subject& subject) {
    if (!request.admits(subject)) return true;
    const auto callback = callbacks.heap_iteration_callback;
    if (callback != nullptr &&
        aborts(callback(subject.classTag, subject.bytes, &subject.tag, subject.length, request.data)))
      return false;
    return reportPrimitives(thread, graph, request, subject);
  });
  return kOk;
}

// The rest are the forms of JVMTI 1.0.

jvmtiError iterateOverInstancesOfClass(Environment& environment, Thread& thread, Class* klass,
                                       jvmtiHeapObjectFilter filter, jvmtiHeapObjectCallback callback,
                                       const void* data) {
  if (callback == nullptr) return JVMTI_ERROR_NULL_POINTER;
  forEachSubject(StoppedWorld(thread), environment.tags, [&](Subject& subject) {
    const bool isWanted =
        (filter & (subject.tag != 0 ? JVMTI_HEAP_OBJECT_TAGGED : JVMTI_HEAP_OBJECT_UNTAGGED)) != 0 &&
        !klass->isPrimitive() && subject.object->klass()->isSubtypeOf(klass);
    return !isWanted || callback(subject.classTag, subject.bytes, &subject.tag, const_cast<void*>(data)) !=
                            JVMTI_ITERATION_ABORT;
  });
  return kOk;
}

jvmtiError iterateOverHeap(Environment& environment, Thread& thread, jvmtiHeapObjectFilter filter,
                           jvmtiHeapObjectCallback callback, const void* data) {
  return iterateOverInstancesOfClass(environment, thread, kObjectClass.ifLoaded(), filter, callback, data);
}

struct OldCallbacks {
  jvmtiHeapRootCallback ofRoot;
  jvmtiStackReferenceCallback ofStack;
  jvmtiObjectReferenceCallback ofObject;
  void* data;
};

// The old kinds of roots have numbers that are 20 less, and those of other references the same.
jvmtiIterationControl reportInOldForm(TagTable& tags, const OldCallbacks& callbacks,
                                      const Reference& reference) {
  constexpr int kRootKindOffset = int{JVMTI_HEAP_REFERENCE_JNI_GLOBAL} - int{JVMTI_HEAP_ROOT_JNI_GLOBAL};
  Subject to(tags, reference.to);
  if (reference.from != nullptr) {
    const bool hasIndex = reference.kind == JVMTI_HEAP_REFERENCE_FIELD ||
                          reference.kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ||
                          reference.kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT;
    const auto kind = reference.kind == JVMTI_HEAP_REFERENCE_SUPERCLASS
                          ? JVMTI_REFERENCE_CLASS
                          : static_cast<jvmtiObjectReferenceKind>(reference.kind);
    return callbacks.ofObject(kind, to.classTag, to.bytes, &to.tag, tags.get(reference.from),
                              hasIndex ? reference.info.field.index : -1, callbacks.data);
  }
  const auto kind = static_cast<jvmtiHeapRootKind>(reference.kind == JVMTI_HEAP_REFERENCE_OTHER
                                                       ? JVMTI_HEAP_ROOT_OTHER
                                                       : reference.kind - kRootKindOffset);
  if (reference.kind != JVMTI_HEAP_REFERENCE_STACK_LOCAL)
    return callbacks.ofRoot != nullptr
               ? callbacks.ofRoot(kind, to.classTag, to.bytes, &to.tag, callbacks.data)
               : JVMTI_ITERATION_CONTINUE;
  const jvmtiHeapReferenceInfoStackLocal& place = reference.info.stack_local;
  return callbacks.ofStack != nullptr
             ? callbacks.ofStack(kind, to.classTag, to.bytes, &to.tag, place.thread_tag, place.depth,
                                 place.method, place.slot, callbacks.data)
             : JVMTI_ITERATION_CONTINUE;
}

jvmtiError followInOldForm(Environment& environment, Thread& thread, Handle start,
                           const OldCallbacks& callbacks) {
  const StoppedWorld world(thread);
  const auto visit = [&](const Reference& reference) {
    const jvmtiIterationControl answer = reportInOldForm(environment.tags, callbacks, reference);
    if (answer == JVMTI_ITERATION_ABORT) return Turn::Abort;
    return answer == JVMTI_ITERATION_CONTINUE && callbacks.ofObject != nullptr ? Turn::Follow : Turn::Skip;
  };
  HeapGraph(world, environment.tags).follow(start.get().get(), visit, [](Object* /*object*/) {
    return true;
  });
  return kOk;
}

jvmtiError iterateOverReachableObjects(Environment& environment, Thread& thread, jvmtiHeapRootCallback ofRoot,
                                       jvmtiStackReferenceCallback ofStack,
                                       jvmtiObjectReferenceCallback ofObject, const void* data) {
  return followInOldForm(environment, thread, nullptr, {ofRoot, ofStack, ofObject, const_cast<void*>(data)});
}

jvmtiError iterateOverObjectsReachableFromObject(Environment& environment, Thread& thread,
                                                 ObjectArgument start, jvmtiObjectReferenceCallback ofObject,
                                                 const void* data) {
  if (ofObject == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return followInOldForm(environment, thread, start, {nullptr, nullptr, ofObject, const_cast<void*>(data)});
}

}  // namespace

void addHeapFunctions(jvmtiInterface_1_& table) {
  bind<followReferences, When::Live, Capability::TagObjects>(table.FollowReferences);
  bind<iterateThroughHeap, When::Live, Capability::TagObjects>(table.IterateThroughHeap);
  bind<iterateOverHeap, When::Live, Capability::TagObjects>(table.IterateOverHeap);
  bind<iterateOverInstancesOfClass, When::Live, Capability::TagObjects>(table.IterateOverInstancesOfClass);
  bind<iterateOverReachableObjects, When::Live, Capability::TagObjects>(table.IterateOverReachableObjects);
  bind<iterateOverObjectsReachableFromObject, When::Live, Capability::TagObjects>(
      table.IterateOverObjectsReachableFromObject);
}

}  // namespace jkiln::jvmti
