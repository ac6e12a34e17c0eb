#include "jit/builder/intrinsics/intrinsics.h"
#include "jit/ir/folding.h"
#include "runtime/abi/cells.h"

// The memory accesses and fences of jdk.internal.misc.Unsafe.
namespace jkiln::jit {
namespace {

using Call = const IntrinsicCall&;

// The name of an access is a verb, a type and an order, as in getIntAcquire.
struct Accessor {
  Op op = Op::Load;
  bool reportsSuccess = false;
  JavaType type = JavaType::Void;
  Order order = Order::Plain;
};

template <typename T>
struct Word {
  std::string_view text;
  T meaning;
};

// Longer words come before those that they start with.
constexpr Word<Accessor> kVerbs[] = {
    {"getAndAdd", {Op::FetchAdd}},
    {"getAndSet", {Op::Exchange}},
    {"get", {Op::Load}},
    {"put", {Op::Store}},
    {"compareAndExchange", {Op::CompareExchange}},
    {"compareAndSet", {Op::CompareExchange, true}},
    {"weakCompareAndSet", {Op::CompareExchange, true}},
};
constexpr Word<JavaType> kTypes[] = {
    {"Boolean", JavaType::Boolean}, {"Byte", JavaType::Byte},     {"Char", JavaType::Char},
    {"Short", JavaType::Short},     {"Int", JavaType::Int},       {"Long", JavaType::Long},
    {"Float", JavaType::Float},     {"Double", JavaType::Double}, {"Reference", JavaType::Reference},
};
constexpr Word<Order> kOrders[] = {
    {"Volatile", Order::Volatile},
    {"Acquire", Order::Acquire},
    {"Release", Order::Release},
    {"Opaque", Order::Opaque},
    {"Unaligned", Order::Plain},
    {"Plain", Order::Plain},
    {"", Order::Plain},
};

template <typename T, size_t Count>
bool takeWord(std::string_view& name, const Word<T> (&words)[Count], T& meaning) {
  for (const Word<T>& word : words) {
    if (!name.starts_with(word.text)) continue;
    name.remove_prefix(word.text.size());
    meaning = word.meaning;
    return true;
  }
  return false;
}

std::optional<Accessor> accessorOf(const MethodFacts& method) {
  std::string_view name = method.name;
  Accessor accessor;
  if (!method.descriptor.starts_with("(Ljava/lang/Object;J") || !takeWord(name, kVerbs, accessor) ||
      !takeWord(name, kTypes, accessor.type) || !takeWord(name, kOrders, accessor.order) || !name.empty()) {
    return std::nullopt;
  }
  // Some overloads also take a byte order.
  if (classfile::parameterCount(method.descriptor) != static_cast<uint32_t>(infoOf(accessor.op).inputCount))
    return std::nullopt;
  if (accessor.op == Op::Load || accessor.op == Op::Store) return accessor;
  accessor.order = Order::Volatile;
  const bool isAtomic = accessor.type == JavaType::Int || accessor.type == JavaType::Long ||
                        accessor.type == JavaType::Reference;
  return isAtomic ? std::optional(accessor) : std::nullopt;
}

// The field at a constant offset in an object of a known class, or among the statics of a constant class.
FieldId findField(Call call, JavaType type) {
  const Node* base = call[1];
  const Node* offset = call[2];
  if (!offset->is(Op::Constant) || offset->immediate != offset->asInt() ||
      base->refType.klass == ClassId::None) {
    return FieldId::None;
  }
  FieldId field = call.facts.fieldAtOffset(base->refType.klass, offset->asInt(), false);
  if (field == FieldId::None && base->is(Op::ObjectConstant)) {
    const ClassId holder = call.facts.mirroredClass(base->objectId());
    if (holder != ClassId::None) field = call.facts.fieldAtOffset(holder, offset->asInt(), true);
  }
  return field != FieldId::None && call.facts.about(field).type == type ? field : FieldId::None;
}

// Returns what the method does.
Node* emitAccess(Call call, const Accessor& accessor, Access access, Node* base, Node* index) {
  Emitter& emit = call.emit;
  if (accessor.op == Op::Load) return emit.load(access, base, index);
  if (accessor.op == Op::Store) {
    emit.store(access, base, index, emit.narrow(call[3], accessor.type));
    return nullptr;
  }
  std::vector<Node*> inputs = {base, index};
  inputs.insert(inputs.end(), call.arguments.begin() + 3, call.arguments.end());
  Node* node = call.graph.newNode(accessor.op, typeOf(accessor.type), inputs);
  node->access = access;
  emit.add(node);
  return accessor.reportsSuccess ? emit.toInt(emit.compare(Condition::Equal, node, call[3])) : node;
}

// A null base makes the offset an address. No reference can lie outside the heap.
Node* accessAnywhere(Call call, const Accessor& accessor) {
  Emitter& emit = call.emit;
  const Access anywhere{.storage = accessor.type, .order = accessor.order};
  if (accessor.type == JavaType::Reference)
    return emitAccess(call, accessor, anywhere, call.site.nullChecked(call[1]), call[2]);

  // So that a loop over a buffer need not reload the buffer's fields.
  Access inNoField = anywhere;
  if (accessor.order == Order::Plain) inNoField.alias = Alias::Raw;
  const ClassId holder = call[1]->refType.klass;
  const bool isInArray = holder != ClassId::None && call.facts.about(holder).shape == Shape::PrimitiveArray;
  Emitter::Join done;
  Emitter::Path outside = emit.fork(emit.isNonNull(call[1]), 0.5);
  emit.leaveTo(done, {emitAccess(call, accessor, isInArray ? inNoField : anywhere, call[1], call[2])});
  emit.resume(std::move(outside));
  emit.leaveTo(done, {emitAccess(call, accessor, inNoField, call[2], call.number(0))});
  return emit.enter(done, typeOf(classfile::returnType(call.facts.about(call.target).descriptor)));
}

Expansion access(Call call) {
  const Accessor accessor = *accessorOf(call.facts.about(call.target));
  const FieldId field = findField(call, accessor.type);
  if (field == FieldId::None) {
    Node* result = accessAnywhere(call, accessor);
    if (accessor.op != Op::Load || accessor.type != JavaType::Boolean) return result;
    return call.emit.toInt(call.emit.compare(Condition::NotEqual, result, call.number(0)));
  }
  Node* object = call.site.nullChecked(call[1]);
  Access access = call.objects().accessOf(field);
  // The method's order counts, and not the field's.
  if (access.order == Order::Volatile || accessor.order != Order::Plain) access.order = accessor.order;
  if (accessor.op == Op::Load) return call.objects().loadField(field, object, access);
  return emitAccess(call, accessor, access, object, call.number(0));
}

template <Order FenceOrder>
Expansion fence(Call call) {
  call.emit.add(Op::Fence, Type::Void)->access.order = FenceOrder;
  return nullptr;
}

Expansion copyMemory(Call call) {
  call.requireBrief(call[5]);
  call.emit.callLeaf(Leaf::CopyMemory, {call[1], call[2], call[3], call[4], call[5]});
  return nullptr;
}

Expansion setMemory(Call call) {
  call.requireBrief(call[3]);
  call.emit.callLeaf(Leaf::SetMemory, {call[1], call[2], call[3], call[4]});
  return nullptr;
}

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";
constexpr Intrinsic kAccess = {kUnsafe, "", "(", access};
constexpr Intrinsic kOthers[] = {
    {kUnsafe, "loadFence", "()", fence<Order::Acquire>},
    {kUnsafe, "storeFence", "()", fence<Order::Release>},
    {kUnsafe, "storeStoreFence", "()", fence<Order::Release>},
    {kUnsafe, "fullFence", "()", fence<Order::Volatile>},
    {kUnsafe, "copyMemory0", "(", copyMemory},
    {kUnsafe, "setMemory0", "(", setMemory},
};

}  // namespace

const Intrinsic* findUnsafeIntrinsic(const MethodFacts& method) {
  if (method.holderName != kUnsafe) return nullptr;
  for (const Intrinsic& row : kOthers) {
    if (row.name == method.name) return &row;
  }
  return accessorOf(method) ? &kAccess : nullptr;
}

}  // namespace jkiln::jit
