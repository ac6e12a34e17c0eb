#include "jit/builder/intrinsics/intrinsics.h"
#include "jit/ir/folding.h"

// Making and copying arrays, bounds, and the chars of strings.
namespace jkiln::jit {
namespace {

using Call = const IntrinsicCall&;

// Void if it is not known to be an array.
JavaType elementTypeOf(Call call, const Node* value) {
  return value->refType.klass != ClassId::None ? call.facts.about(value->refType.klass).elementType
                                               : JavaType::Void;
}

// Whether every element of the source is fit for the target.
bool needsNoStoreCheck(Call call, Node* source, Node* target) {
  if (source->unrefined() == target->unrefined()) return true;
  return target->refType.isExact && implies(call.facts, source->refType, {.klass = target->refType.klass});
}

Leaf moveOf(JavaType element) {
  constexpr Leaf kMoves[] = {Leaf::MoveBytes, Leaf::MoveShorts, Leaf::MoveInts, Leaf::MoveLongs};
  return element == JavaType::Reference ? Leaf::MoveReferences : kMoves[log2Bytes(element)];
}

Expansion copyAnyArray(Call call) {
  Emitter& emit = call.emit;
  Node* source = call.requireNonNull(call[0]);
  Node* target = call.requireNonNull(call[2]);
  Node* copied = emit.callLeaf(Leaf::TryCopyArray, {source, call[1], target, call[3], call[4]});
  call.require(Condition::NotEqual, copied, call.number(0));
  return nullptr;
}

Expansion arraycopy(Call call) {
  const size_t typed = elementTypeOf(call, call[2]) != JavaType::Void ? 2 : 0;
  const JavaType type = elementTypeOf(call, call[typed]);
  call.requireBrief(call[4], type != JavaType::Void ? 1 << log2Bytes(type) : sizeof(int32_t));
  if (type == JavaType::Void || (type == JavaType::Reference && !needsNoStoreCheck(call, call[0], call[2]))) {
    return copyAnyArray(call);
  }

  call.requireNonNull(call[0]);
  call.requireNonNull(call[2]);
  if (type != JavaType::Reference)
    call.require(call.emit.hasClass(call[2 - typed], call[typed]->refType.klass));
  call.requireRange(call[0], call[1], call[4]);
  call.requireRange(call[2], call[3], call[4]);
  call.emit.callLeaf(moveOf(type), {call[0], call[1], call[2], call[3], call[4]});
  return nullptr;
}

// The copy has the class of the original, and `start` lies within that or at its end.
Node* copyFrom(Call call, Node* original, Node* start, Node* length) {
  Emitter& emit = call.emit;
  const JavaType type = classfile::typeOf(call.facts.about(call.target).descriptor.substr(2));
  call.requireBrief(length, 1 << log2Bytes(type));  // So it is not negative either.
  Node* count = emit.binary(Op::Min, emit.binary(Op::Sub, emit.lengthOf(original), start), length);
  Node* copy = nullptr;
  if (type == JavaType::Reference) {
    copy = call.objects().newArray(emit.classOf(original), length);
    copy->refType = original->refType;
  } else {
    copy = call.objects().newArrayToFill(call.graph.classConstant(call.facts.primitiveArrayOf(type)), length,
                                         count);
  }
  emit.callLeaf(moveOf(type), {original, start, copy, call.number(0), count});
  // A thread that is handed it through a race must not see what the memory held before.
  emit.add(Op::Publish, Type::Void, {copy});
  return copy;
}

// The overloads that take a class as well are compiled from their code.
bool takesClass(Call call) { return call.arguments.back()->type == Type::Ref; }

// (original, length)
Expansion copyOf(Call call) {
  if (takesClass(call)) return std::nullopt;
  return copyFrom(call, call.requireNonNull(call[0]), call.number(0), call[1]);
}

// (original, start, end)
Expansion copyOfRange(Call call) {
  if (takesClass(call)) return std::nullopt;
  Node* original = call.requireNonNull(call[0]);
  call.require(Condition::BelowOrEqual, call[1], call.emit.lengthOf(original));
  call.require(Condition::LessOrEqual, call[1], call[2]);
  return copyFrom(call, original, call[1], call.emit.binary(Op::Sub, call[2], call[1]));
}

// (this, class of the elements, length). The library fills it before anyone else sees it.
Expansion allocateUninitializedArray(Call call) {
  Node* element = call.classIn(call.site.nullChecked(call[1]));
  if (!element->is(Op::ClassConstant) || call.facts.about(element->classId()).shape != Shape::Primitive)
    return std::nullopt;
  const ClassId klass = call.facts.arrayOf(element->classId());
  if (klass == ClassId::None) return std::nullopt;
  call.require(Condition::GreaterOrEqual, call[2], call.number(0));
  return call.objects().newArrayToFill(call.graph.classConstant(klass), call[2], call[2]);
}

Expansion newArray(Call call) {
  if (!call.mayGuess()) return std::nullopt;
  Emitter& emit = call.emit;
  Node* component = call.classIn(call.requireNonNull(call[0]));
  Node* klass = nullptr;
  if (component->is(Op::ClassConstant) && call.facts.arrayOf(component->classId()) != ClassId::None) {
    klass = call.graph.classConstant(call.facts.arrayOf(component->classId()));
  } else {
    const Access access{.storage = JavaType::Long,
                        .order = Order::Acquire,
                        .alias = Alias::Runtime,
                        .offset = call.layout().klass.arrayClass};
    klass = emit.add(Op::Convert, Type::Int, {emit.load(access, component)});
    call.require(Condition::NotEqual, klass, call.number(0));
  }
  call.require(Condition::GreaterOrEqual, call[1], call.number(0));
  return call.objects().newArray(klass, call[1]);
}

Expansion getLength(Call call) {
  if (!call.mayGuess()) return std::nullopt;
  Emitter& emit = call.emit;
  Node* array = call.requireNonNull(call[0]);
  if (elementTypeOf(call, array) == JavaType::Void) {
    Node* component = emit.loadMetadata(emit.classOf(array), call.layout().klass.component, JavaType::Int);
    array = emit.refine(array, {}, call.require(Condition::NotEqual, component, call.number(0)));
  }
  return emit.lengthOf(array);
}

// (index, length, ...): the same test as that of an array, so the same passes remove it.
Expansion checkIndex(Call call) {
  if (call.site.hasFailed(DeoptReason::RangeCheck)) return std::nullopt;
  Node* zero = call.graph.constant(call[1]->type, 0);
  call.site.guard(call.emit.compare(Condition::GreaterOrEqual, call[1], zero), DeoptReason::RangeCheck);
  call.site.guard(call.emit.compare(Condition::Below, call[0], call[1]), DeoptReason::RangeCheck);
  return call[0];
}

// The library has checked the index. As these are in the processor's byte order, so is the bytecode.
constexpr Access kCharInBytes{.storage = JavaType::Char,
                              .shift = 1,
                              .alias = aliasOfElements(JavaType::Byte),
                              .offset = kArrayDataOffset};

Expansion getChar(Call call) { return call.emit.load(kCharInBytes, call.site.nullChecked(call[0]), call[1]); }

Expansion putChar(Call call) {
  call.emit.store(kCharInBytes, call.site.nullChecked(call[0]), call[1],
                  call.emit.narrow(call[2], JavaType::Char));
  return nullptr;
}

// These two take (the class of the elements, array, its offset, low, high, ...). The library has checked the
// range, and has set NaNs and negative zeros aside.
Expansion sortFew(Call call) {
  const JavaType type = elementTypeOf(call, call[1]);
  if (type == JavaType::Void) return std::nullopt;
  call.emit.callLeaf(Leaf::SortFew, {call[1], call.number(std::to_underlying(type)), call[3], call[4]});
  return nullptr;
}

Expansion partition(Call call) {
  constexpr int64_t kWorkForEach = 16;
  const JavaType type = elementTypeOf(call, call[1]);
  if (type == JavaType::Void) return std::nullopt;
  call.requireBrief(call.emit.binary(Op::Sub, call[4], call[3]), kWorkForEach);
  Node* ints = call.graph.classConstant(call.facts.primitiveArrayOf(JavaType::Int));
  Node* bounds = call.objects().newArray(ints, call.number(2));
  call.emit.callLeaf(Leaf::Partition, {call[1], call.number(std::to_underlying(type)), call[3], call[4],
                                       bounds, call[5], call[6]});
  return bounds;
}

constexpr Intrinsic kRows[] = {
    {"java/lang/System", "arraycopy", "(", arraycopy},
    {"java/util/Arrays", "copyOf", "(", copyOf},
    {"java/util/Arrays", "copyOfRange", "(", copyOfRange},
    {"jdk/internal/misc/Unsafe", "allocateUninitializedArray0", "(", allocateUninitializedArray},
    {"java/util/DualPivotQuicksort", "sort", "(Ljava/lang/Class;", sortFew},
    {"java/util/DualPivotQuicksort", "partition", "(Ljava/lang/Class;", partition},
    {"java/lang/reflect/Array", "newArray", "(", newArray},
    {"java/lang/reflect/Array", "getLength", "(", getLength},
    {"jdk/internal/util/Preconditions", "checkIndex", "(", checkIndex},
    {"java/util/Objects", "checkIndex", "(", checkIndex},
    {"java/lang/String", "checkIndex", "(II)", checkIndex},
    {"java/lang/StringUTF16", "getChar", "([BI)", getChar},
    {"java/lang/StringUTF16", "putChar", "([BII)", putChar},
};

}  // namespace

std::span<const Intrinsic> arrayIntrinsics() { return kRows; }

}  // namespace jkiln::jit
