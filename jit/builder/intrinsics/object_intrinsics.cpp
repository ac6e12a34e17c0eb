#include "jit/builder/intrinsics/intrinsics.h"
#include "jit/ir/folding.h"

// Objects, classes, threads, clocks, references, boxes and the helpers of method handles.
namespace jkiln::jit {
namespace {

using Call = const IntrinsicCall&;

// `ifPresent()` for an object that is not null, and else 0.
template <typename IfPresent>
Node* zeroIfNull(Call call, Node* object, IfPresent ifPresent) {
  Emitter::Join done;
  Emitter::Path isNull = call.emit.fork(call.emit.isNonNull(object), 0.95);
  call.emit.leaveTo(done, {ifPresent()});
  call.emit.resume(std::move(isNull));
  call.emit.leaveTo(done, {call.number(0)});
  return call.emit.enter(done, Type::Int);
}

Expansion getClass(Call call) { return call.emit.mirrorOf(call.emit.classOf(call[0])); }

Node* hashOf(Call call) {
  Emitter& emit = call.emit;
  Node* word = emit.load(
      {.storage = JavaType::Int, .order = Order::Opaque, .alias = Alias::Runtime, .offset = kStatusOffset},
      call[0]);
  Node* tag = emit.binary(Op::And, word, call.number(status::kTagMask));
  Emitter::Join done;
  Emitter::Path slow = emit.fork(emit.compare(Condition::Equal, tag, call.number(status::kHashed)), 0.95);
  emit.leaveTo(done, {emit.binary(Op::UShr, word, call.number(status::kPayloadShift))});
  emit.resume(std::move(slow));
  emit.leaveTo(done, {emit.callLeaf(Leaf::IdentityHash, {call[0]})});
  return emit.enter(done, Type::Int);
}

Expansion identityHashCode(Call call) {
  return zeroIfNull(call, call[0], [&] { return hashOf(call); });
}

Node* shapeOf(Call call, Node* klass) {
  return call.emit.loadMetadata(klass, call.layout().klass.shape, JavaType::Byte);
}

void requirePlainInstances(Call call, Node* klass) {
  call.require(Condition::Equal, shapeOf(call, klass), call.number(static_cast<int32_t>(Shape::Instance)));
  Node* hasFinalizer = call.emit.loadMetadata(klass, call.layout().klass.hasFinalizer, JavaType::Boolean);
  call.require(Condition::Equal, hasFinalizer, call.number(0));
}

Expansion clone(Call call) {
  Emitter& emit = call.emit;
  const RefType type = call[0]->refType;
  const ClassId cloneable = call.facts.classNamed(ClassId::None, "java/lang/Cloneable");
  if (type.klass == ClassId::None || cloneable == ClassId::None) return std::nullopt;
  Node* klass = emit.classOf(call[0]);
  Node* copy = nullptr;
  if (call.facts.about(type.klass).isArray()) {
    const JavaType element = call.facts.about(type.klass).elementType;
    Node* length = emit.lengthOf(call[0]);
    call.requireBrief(length, 1 << log2Bytes(element));
    copy = element == JavaType::Reference ? call.objects().newArray(klass, length)
                                          : call.objects().newArrayToFill(klass, length, length);
  } else {
    if (!call.mayGuess()) return std::nullopt;
    call.require(emit.isSubtype(klass, call.graph.classConstant(cloneable)));
    requirePlainInstances(call, klass);
    copy = call.objects().newInstance(klass);
  }
  copy->refType = type;
  emit.callLeaf(Leaf::CopyContents, {call[0], copy});
  emit.add(Op::Publish, Type::Void, {copy});
  return copy;
}

Expansion isInstance(Call call) {
  return zeroIfNull(call, call[1], [&] {
    return call.emit.toInt(call.emit.isSubtype(call.emit.classOf(call[1]), call.classIn(call[0])));
  });
}

Expansion cast(Call call) {
  if (!call.mayGuess()) return std::nullopt;
  Emitter& emit = call.emit;
  Node* target = call.classIn(call[0]);
  const RefType type{.klass = target->is(Op::ClassConstant) ? target->classId() : ClassId::None};
  if (type.klass != ClassId::None && implies(call.facts, call[1]->refType, type)) return call[1];
  Emitter::Join done;
  Emitter::Path isNull = emit.fork(emit.isNonNull(call[1]), 0.95);
  call.require(emit.isSubtype(emit.classOf(call[1]), target));
  emit.leaveTo(done);
  emit.resume(std::move(isNull));
  emit.leaveTo(done);
  emit.enter(done);
  return emit.refine(call[1], type);
}

Expansion isAssignableFrom(Call call) {
  if (!call.mayGuess()) return std::nullopt;
  return call.emit.toInt(
      call.emit.isSubtype(call.classIn(call.requireNonNull(call[1])), call.classIn(call[0])));
}

template <Shape First, Shape Last>
Expansion hasShape(Call call) {
  Node* klass = call.classIn(call[0]);
  if (klass->is(Op::ClassConstant)) {
    const Shape shape = call.facts.about(klass->classId()).shape;
    return call.number(shape >= First && shape <= Last ? 1 : 0);
  }
  Node* beyondFirst =
      call.emit.binary(Op::Sub, shapeOf(call, klass), call.number(static_cast<int32_t>(First)));
  Node* span = call.number(static_cast<int32_t>(Last) - static_cast<int32_t>(First));
  return call.emit.toInt(call.emit.compare(Condition::BelowOrEqual, beyondFirst, span));
}

Expansion isInterface(Call call) {
  Emitter& emit = call.emit;
  Node* klass = call.classIn(call[0]);
  if (klass->is(Op::ClassConstant))
    return call.number(call.facts.about(klass->classId()).isInterface() ? 1 : 0);
  Node* flags = emit.loadMetadata(klass, call.layout().klass.flags, JavaType::Char);
  Node* flag = emit.binary(Op::And, flags, call.number(classfile::kAccInterface));
  return emit.toInt(emit.compare(Condition::NotEqual, flag, call.number(0)));
}

Expansion isHidden(Call call) {
  return call.emit.loadMetadata(call.classIn(call[0]), call.layout().klass.isHidden, JavaType::Boolean);
}

Expansion getModifiers(Call call) {
  // Later releases keep them in a field.
  if (call.facts.about(call.target).kind != MethodKind::Native) return std::nullopt;
  return call.emit.callLeaf(Leaf::ClassModifiers, {call.classIn(call[0])});
}

// To the VM an interface extends Object. A primitive type, like Object, extends nothing.
Expansion getSuperclass(Call call) {
  Emitter& emit = call.emit;
  Node* super = emit.loadMetadata(call.classIn(call[0]), call.layout().klass.super, JavaType::Int);
  Node* isClass = emit.compare(Condition::Equal, *isInterface(call), call.number(0));
  Node* hasOne = emit.binary(Op::And, isClass, emit.compare(Condition::NotEqual, super, call.number(0)));
  Emitter::Join done;
  Emitter::Path hasNone = emit.fork(hasOne, 0.8);
  emit.leaveTo(done, {emit.mirrorOf(super)});
  emit.resume(std::move(hasNone));
  emit.leaveTo(done, {call.graph.null()});
  return emit.enter(done, Type::Ref);
}

Expansion getComponentType(Call call) {
  Node* klass = call.classIn(call[0]);
  if (!klass->is(Op::ClassConstant)) return std::nullopt;
  if (!call.facts.about(klass->classId()).isArray()) return call.graph.null();
  return call.emit.mirrorOf(call.graph.classConstant(call.facts.componentOf(klass->classId())));
}

Expansion allocateInstance(Call call) {
  if (!call[1]->is(Op::ObjectConstant)) return std::nullopt;
  const ClassId klass = call.facts.mirroredClass(call[1]->objectId());
  if (klass == ClassId::None) return std::nullopt;
  const ClassFacts& about = call.facts.about(klass);
  if (about.shape != Shape::Instance || about.isAbstract() || about.isInterface() ||
      !call.facts.isInitialized(klass)) {
    return std::nullopt;
  }
  return call.objects().newInstance(call.graph.classConstant(klass));
}

// Only if the caller of the caller-sensitive method is in this graph, and is no frame of reflection or a
// handle.
Expansion getCallerClass(Call call) {
  const FrameState* frame = call.site.callerState();
  if (frame == nullptr ||
      !call.facts.about(call.site.method()).annotations.has(classfile::VmAnnotation::CallerSensitive)) {
    return std::nullopt;
  }
  const MethodFacts& caller = call.facts.about(frame->method);
  if (caller.holderName.starts_with("java/lang/invoke/") || caller.holderName.contains("/reflect/"))
    return std::nullopt;
  return call.emit.mirrorOf(call.graph.classConstant(caller.holder));
}

Node* loadFromThread(Call call, size_t offset, bool mayChange, RefType type) {
  const Access access{.storage = JavaType::Reference,
                      .order = mayChange ? Order::Opaque : Order::Plain,
                      .alias = mayChange ? Alias::Runtime : Alias::Immutable,
                      .offset = static_cast<int32_t>(offset)};
  return call.emit.load(access, call.emit.add(Op::CurrentThread, Type::Long), nullptr, type);
}

// A method that changes it is inlined only into another that does.
Expansion currentThread(Call call) {
  const bool mayChange =
      call.graph.migrates ||
      call.facts.about(call.graph.method).annotations.has(classfile::VmAnnotation::ChangesCurrentThread);
  return loadFromThread(call, call.layout().thread.currentObject, mayChange,
                        {.klass = call.facts.about(call.target).holder, .isNonNull = true});
}

Expansion currentCarrierThread(Call call) {
  return loadFromThread(call, call.layout().thread.object, call.graph.migrates,
                        {.klass = call.facts.about(call.target).holder, .isNonNull = true});
}

Expansion scopedValueCache(Call call) {
  return loadFromThread(call, call.layout().thread.scopedValueCache, true,
                        {.klass = call.facts.classNamed(ClassId::None, "[Ljava/lang/Object;")});
}

Expansion storeInThread(Call call, int32_t offset, Node* value) {
  const Access access{
      .storage = JavaType::Reference, .order = Order::Opaque, .alias = Alias::Runtime, .offset = offset};
  call.emit.store(access, call.emit.add(Op::CurrentThread, Type::Long), nullptr, value);
  return nullptr;
}

Expansion setCurrentThread(Call call) {
  return storeInThread(call, call.layout().thread.currentObject, call[1]);
}
Expansion setScopedValueCache(Call call) {
  return storeInThread(call, call.layout().thread.scopedValueCache, call[0]);
}

Expansion pin(Call call) {
  call.emit.callLeaf(Leaf::Pin, {});
  return nullptr;
}

Expansion unpin(Call call) {
  call.require(Condition::NotEqual, call.emit.callLeaf(Leaf::TryUnpin, {}), call.number(0));
  return nullptr;
}

// (this, the agent, object)
Expansion getObjectSize(Call call) {
  return call.emit.callLeaf(Leaf::ObjectBytes, {call.requireNonNull(call[2])});
}

Expansion doNothing(Call /*call*/) { return nullptr; }

// Only agents hear of it, and one may attach at any time.
Expansion notifyOfTransition(Call call) {
  call.require(Condition::Equal, call.emit.callLeaf(Leaf::HasAgents, {}), call.number(0));
  return nullptr;
}

template <Leaf Clock>
Expansion readClock(Call call) {
  return call.emit.callLeaf(Clock, {});
}

Expansion onSpinWait(Call call) {
  call.emit.add(Op::SpinWait, Type::Void);
  return nullptr;
}

Expansion keepAlive(Call call) {
  call.emit.add(Op::KeepAlive, Type::Void, {call[0]});
  return nullptr;
}

FieldId referentField(Call call) {
  const ClassId reference = call.facts.classNamed(ClassId::None, "java/lang/ref/Reference");
  return call.facts.fieldNamed(reference, "referent", "Ljava/lang/Object;");
}

Expansion clearReferent(Call call) {
  call.emit.store(call.objects().accessOf(referentField(call)), call[0], nullptr, call.graph.null());
  return nullptr;
}

Expansion refersTo(Call call) {
  Node* referent = call.objects().loadField(referentField(call), call[0]);
  return call.emit.toInt(call.emit.compare(Condition::Equal, referent, call[1]));
}

// Whether the box is new or from a cache, unboxing it gives the value back.
Expansion valueOf(Call call) {
  const MethodFacts& method = call.facts.about(call.target);
  const FieldId field = call.facts.fieldNamed(method.holder, "value", method.descriptor.substr(1, 1));
  return call.invocation.box(call.target, call.arguments, field);
}

Expansion isCompileConstant(Call call) { return call.number(call[0]->has(trait::kConstant) ? 1 : 0); }

// Handles share the code of guardWithTest, so each counts the outcomes of its test in an array of its own.
Expansion profileBoolean(Call call) {
  if (!call[1]->is(Op::ObjectConstant)) return std::nullopt;
  const auto neverWas = [&](uint32_t outcome) {
    const uint32_t offset = kArrayDataOffset + outcome * sizeof(int32_t);
    return call.facts.read(call[1]->objectId(), offset, JavaType::Int, Constancy::Guess, Worth::Ordinary)
               ->bits == 0;
  };
  if (neverWas(0) == neverWas(1)) return call[0];
  Node* usual = call.number(neverWas(0) ? 1 : 0);
  call.require(Condition::Equal, call[0], usual);
  return usual;
}

constexpr Intrinsic kRows[] = {
    {"java/lang/Object", "getClass", "()", getClass},
    {"java/lang/Object", "hashCode", "()", identityHashCode},
    {"java/lang/Object", "clone", "()", clone},
    {"java/lang/System", "identityHashCode", "(", identityHashCode},
    {"java/lang/Class", "isInstance", "(", isInstance},
    {"java/lang/Class", "cast", "(", cast},
    {"java/lang/Class", "isAssignableFrom", "(", isAssignableFrom},
    {"java/lang/Class", "isArray", "()", hasShape<Shape::ReferenceArray, Shape::PrimitiveArray>},
    {"java/lang/Class", "isPrimitive", "()", hasShape<Shape::Primitive, Shape::Primitive>},
    {"java/lang/Class", "isInterface", "()", isInterface},
    {"java/lang/Class", "isHidden", "()", isHidden},
    {"java/lang/Class", "getModifiers", "()", getModifiers},
    {"java/lang/Class", "getSuperclass", "()", getSuperclass},
    {"java/lang/Class", "getComponentType", "()", getComponentType},
    {"jdk/internal/misc/Unsafe", "allocateInstance", "(", allocateInstance},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "()", getCallerClass},
    {"java/lang/Thread", "currentThread", "()", currentThread},
    {"java/lang/Thread", "setCurrentThread", "(", setCurrentThread},
    {"java/lang/Thread", "setScopedValueCache", "(", setScopedValueCache},
    {"java/lang/Thread", "currentCarrierThread", "()", currentCarrierThread},
    {"java/lang/Thread", "scopedValueCache", "()", scopedValueCache},
    {"java/lang/Thread", "ensureMaterializedForStackWalk", "(", keepAlive},
    {"java/lang/VirtualThread", "notifyJvmtiMount", "(", notifyOfTransition},
    {"java/lang/VirtualThread", "notifyJvmtiUnmount", "(", notifyOfTransition},
    {"java/lang/VirtualThread", "notifyJvmtiHideFrames", "(", doNothing},
    {"java/lang/VirtualThread", "notifyJvmtiDisableSuspend", "(", doNothing},
    {"java/lang/Thread", "onSpinWait", "()", onSpinWait},
    {"java/lang/System", "nanoTime", "()", readClock<Leaf::MonotonicNanos>},
    {"java/lang/System", "currentTimeMillis", "()", readClock<Leaf::WallClockMillis>},
    {"java/lang/ref/Reference", "reachabilityFence", "(", keepAlive},
    {"java/security/AccessController", "ensureMaterializedForStackWalk", "(", keepAlive},
    {"java/lang/ref/Reference", "clear0", "(", clearReferent},
    {"java/lang/ref/PhantomReference", "clear0", "(", clearReferent},
    {"java/lang/ref/Reference", "refersTo0", "(", refersTo},
    {"java/lang/ref/PhantomReference", "refersTo0", "(", refersTo},
    {"jdk/internal/vm/Continuation", "pin", "()", pin},
    {"jdk/internal/vm/Continuation", "unpin", "()", unpin},
    {"sun/instrument/InstrumentationImpl", "getObjectSize0", "(", getObjectSize},
    {"java/lang/Character", "valueOf", "(C)", valueOf},
    {"java/lang/Short", "valueOf", "(S)", valueOf},
    {"java/lang/Integer", "valueOf", "(I)", valueOf},
    {"java/lang/Long", "valueOf", "(J)", valueOf},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "(", isCompileConstant},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "(", profileBoolean},
};

}  // namespace

std::span<const Intrinsic> objectIntrinsics() { return kRows; }

}  // namespace jkiln::jit
