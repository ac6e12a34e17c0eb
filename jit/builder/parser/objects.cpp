#include "jit/builder/parser/parser.h"
#include "jit/builder/sites/type_tests.h"
#include "jit/ir/folding.h"
#include "runtime/abi/cells.h"

// The instructions of fields, arrays, allocation and types.
namespace jkiln::jit {
namespace {

// `first` is iaload or iastore.
JavaType elementTypeOf(Bytecode op, Bytecode first) {
  using enum classfile::Type;
  constexpr JavaType kTypes[] = {Int, Long, Float, Double, Reference, Byte, Char, Short};
  return kTypes[static_cast<size_t>(op) - static_cast<size_t>(first)];
}

Access elementAccess(JavaType type) {
  return {
      .storage = type, .shift = log2Bytes(type), .alias = aliasOfElements(type), .offset = kArrayDataOffset};
}

}  // namespace

void Parser::storeField(FieldId field, Node* object, Node* value) {
  const FieldFacts& about = facts_.about(field);
  emit_.store(objects().accessOf(field), object, nullptr, value);
  if (about.isStatic) return;
  wroteFinal_ = wroteFinal_ || about.isFinal || about.isStable;
  if (about.keepsFirstValue && object->unrefined()->is(Op::NewInstance))
    emit_.rememberFinal(object, aliasOfField(field), value);
}

void Parser::parseField() {
  const Bytecode op = instruction_.op;
  const JavaType type = classfile::typeOf(about_.pool->descriptorOf(instruction_.index));
  const bool isStore = op == Bytecode::PutField || op == Bytecode::PutStatic;
  Node* value = isStore ? emit_.narrow(pop(typeOf(type)), type) : nullptr;
  Node* object = op == Bytecode::GetField || op == Bytecode::PutField ? pop(Type::Ref) : nullptr;
  const FieldId field = facts_.fieldAt(method_, instruction_.bci);
  if (field == FieldId::None) return parseUnresolvedField(type, object, value);

  if (object != nullptr) {
    object = nullChecked(object);
  } else {
    const ClassId holder = facts_.about(field).holder;
    objects().ensureInitialized(holder);
    object = emit_.mirrorOf(graph_.classConstant(holder));
  }
  if (isStore) return storeField(field, object, value);
  push(objects().loadField(field, object));
}

// It may be any field, so the access is ordered as that of a volatile one.
void Parser::parseUnresolvedField(JavaType type, Node* object, Node* value) {
  if (leaveUnresolved()) return;
  Node* field = callRuntime(RuntimeCall::ResolveField, Type::Long, {});
  Node* base =
      object != nullptr
          ? nullChecked(object)
          : emit_.mirrorOf(emit_.loadMetadata(field, graph_.target.layout.field.holder, JavaType::Int));
  Node* offset = emit_.loadMetadata(field, graph_.target.layout.field.offset, JavaType::Int);
  const Access access{.storage = type, .order = Order::Volatile};
  if (value == nullptr) return push(emit_.load(access, base, offset));
  emit_.store(access, base, offset, value);
  wroteFinal_ = true;
}

Node* Parser::checkIndex(Node* array, Node* index) {
  Node* length = emit_.lengthOf(array);
  return check(emit_.compare(Condition::Below, index, length), DeoptReason::RangeCheck,
               {RuntimeCall::ThrowIndexOutOfBounds, {index, length}});
}

void Parser::parseArrayLoad() {
  Node* index = pop(Type::Int);
  Node* array = nullChecked(pop(Type::Ref));
  const Access access = elementAccess(elementTypeOf(instruction_.op, Bytecode::IALoad));
  Node* inBounds = checkIndex(array, index);
  push(emit_.load(access, array, index, elementType(facts_, array->refType), inBounds));
}

void Parser::parseArrayStore() {
  const JavaType type = elementTypeOf(instruction_.op, Bytecode::IAStore);
  Node* value = emit_.narrow(pop(typeOf(type)), type);
  Node* index = pop(Type::Int);
  Node* array = nullChecked(pop(Type::Ref));
  const CoverageProbes& probes = plan_.probes();
  // A jump into the middle of a probe might bring another index.
  const bool isProbe = probes.storesAt(instruction_.bci) && index->is(Op::Constant) &&
                       index->immediate >= 0 && index->immediate <= probes.largestIndex();
  checkIndex(array, isProbe && mayGuess(DeoptReason::RangeCheck) ? graph_.intConstant(probes.largestIndex())
                                                                 : index);
  if (type == JavaType::Reference) TypeTests(*this).checkArrayStore(array, value);
  if (type == JavaType::Byte) {
    // The same opcode stores booleans, and keeps only their lowest bit.
    Node* holdsBooleans = emit_.hasClass(array, facts_.primitiveArrayOf(JavaType::Boolean));
    if (!holdsBooleans->isConstant(0)) {
      value =
          emit_.add(Op::Select, Type::Int, {holdsBooleans, emit_.narrow(value, JavaType::Boolean), value});
    }
  }
  emit_.store(elementAccess(type), array, index, value);
}

void Parser::parseNew() {
  const ClassId klass = facts_.classAt(method_, instruction_.index);
  const bool isFit = klass != ClassId::None && !facts_.about(klass).isAbstract() &&
                     !facts_.about(klass).isInterface() && facts_.about(klass).shape != Shape::Mirror &&
                     !facts_.about(klass).isArray();
  if (!isFit) {
    Node* operand = classArgument(objects().resolveClassOperand());
    Node* object = callRuntime(RuntimeCall::NewInstance, Type::Ref, {&operand, 1});
    object->refType.isNonNull = true;
    return push(object);
  }
  objects().ensureInitialized(klass);
  push(objects().newInstance(graph_.classConstant(klass)));
}

void Parser::parseNewArray() {
  ClassId arrayClass = ClassId::None;
  if (instruction_.op == Bytecode::NewArray) {
    arrayClass = facts_.primitiveArrayOf(classfile::newArrayType(instruction_.value));
  } else if (const ClassId component = facts_.classAt(method_, instruction_.index);
             component != ClassId::None) {
    arrayClass = facts_.arrayOf(component);
  }
  Node* length = pop(Type::Int);
  Node* klass =
      arrayClass != ClassId::None ? graph_.classConstant(arrayClass) : objects().resolveClassOperand();
  check(emit_.compare(Condition::GreaterOrEqual, length, graph_.intConstant(0)), DeoptReason::NegativeSize,
        {RuntimeCall::NewArray, {klass, length}});
  push(objects().newArray(klass, length));
}

// Two dimensions, of which the first is a small constant, are allocated row by row.
bool Parser::tryNewMatrix(ClassId arrayClass) {
  constexpr int32_t kMostRows = 8;
  if (arrayClass == ClassId::None || instruction_.value != 2 || hasFailed(DeoptReason::NegativeSize))
    return false;
  const Node* rows = frame_.stack[frame_.stack.size() - 2];
  if (!rows->is(Op::Constant) || rows->asInt() < 0 || rows->asInt() > kMostRows) return false;
  Node* columns = pop(Type::Int);
  guard(emit_.compare(Condition::GreaterOrEqual, columns, graph_.intConstant(0)), DeoptReason::NegativeSize);
  Node* matrix = objects().newArray(graph_.classConstant(arrayClass), pop(Type::Int));
  for (int32_t index = 0; index < rows->asInt(); ++index) {
    Node* row = objects().newArray(graph_.classConstant(facts_.componentOf(arrayClass)), columns);
    emit_.store(elementAccess(JavaType::Reference), matrix, graph_.intConstant(index), row);
  }
  push(matrix);
  return true;
}

void Parser::parseMultiNewArray() {
  const ClassId arrayClass = facts_.classAt(method_, instruction_.index);
  if (tryNewMatrix(arrayClass)) return;
  Node* klass =
      arrayClass != ClassId::None ? graph_.classConstant(arrayClass) : objects().resolveClassOperand();
  Node* lengths = objects().newArray(graph_.classConstant(facts_.primitiveArrayOf(JavaType::Int)),
                                     graph_.intConstant(instruction_.value));
  for (int32_t dimension = instruction_.value; dimension-- > 0;) {
    emit_.store(elementAccess(JavaType::Int), lengths, graph_.intConstant(dimension), pop(Type::Int));
  }
  Node* array = callRuntime(RuntimeCall::NewMultiArray, Type::Ref, std::array{classArgument(klass), lengths});
  array->refType = typeOfNew(klass);
  push(array);
}

void Parser::parseInstanceOf() {
  Emitter::Path isNull;
  Node* result = TypeTests(*this).testInstance(pop(Type::Ref), isNull);
  const uint32_t next = instruction_.nextBci();
  const Bytecode following = classfile::decode(about_.code->bytes, next).op;
  if ((following != Bytecode::IfEq && following != Bytecode::IfNe) || plan_.flow().startsBlock(next)) {
    Emitter::Join done;
    emit_.leaveTo(done, {result});
    emit_.resume(std::move(isNull));
    emit_.leaveTo(done, {graph_.intConstant(0)});
    return push(emit_.enter(done, Type::Int));
  }

  // The branch is parsed on each path apart, so that it tests the type itself and its target knows the
  // outcome.
  const auto branchOn = [&](Node* value) {
    push(value);
    begin(next);
    parseIf();
  };
  branchOn(result);
  emit_.resume(std::move(isNull));
  branchOn(graph_.intConstant(0));
}

}  // namespace jkiln::jit
