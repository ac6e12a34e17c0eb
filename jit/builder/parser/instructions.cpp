#include "jit/builder/calls/invocation.h"
#include "jit/builder/parser/parser.h"
#include "jit/builder/sites/type_tests.h"
#include "jit/ir/folding.h"

// The choice by opcode, and the instructions that only compute.
namespace jkiln::jit {
namespace {

Type typeOfLetter(char letter) { return typeOf(classfile::typeOfStackLetter(letter)); }

// Each of these has an opcode for every type that it takes, and they are in this order.
Op operationOf(Bytecode bytecode) {
  if (bytecode <= Bytecode::DAdd) return Op::Add;
  if (bytecode <= Bytecode::DSub) return Op::Sub;
  if (bytecode <= Bytecode::DMul) return Op::Mul;
  if (bytecode <= Bytecode::LDiv) return Op::JavaDiv;
  if (bytecode <= Bytecode::DDiv) return Op::Div;
  if (bytecode <= Bytecode::DRem) return Op::JavaRem;
  if (bytecode <= Bytecode::DNeg) return Op::Neg;
  if (bytecode <= Bytecode::LShl) return Op::Shl;
  if (bytecode <= Bytecode::LShr) return Op::Shr;
  if (bytecode <= Bytecode::LUShr) return Op::UShr;
  if (bytecode <= Bytecode::LAnd) return Op::And;
  if (bytecode <= Bytecode::LOr) return Op::Or;
  return bytecode <= Bytecode::LXor ? Op::Xor : Op::Compare3;
}

}  // namespace

void Parser::parseInstruction() {
  const Bytecode op = instruction_.op;
  const uint32_t index = instruction_.index;
  switch (op) {
    case Bytecode::Nop: return;
    case Bytecode::IInc:
      frame_.locals[index] =
          emit_.binary(Op::Add, frame_.locals[index], graph_.intConstant(instruction_.value));
      return;
    case Bytecode::Goto: return goTo(instruction_.target);
    case Bytecode::New: return parseNew();
    case Bytecode::NewArray:
    case Bytecode::ANewArray: return parseNewArray();
    case Bytecode::MultiANewArray: return parseMultiNewArray();
    case Bytecode::ArrayLength: return push(emit_.lengthOf(nullChecked(pop(Type::Ref))));
    case Bytecode::AThrow: return parseThrow();
    case Bytecode::CheckCast: return TypeTests(*this).checkCast(emit_.known(frame_.stack.back()));
    case Bytecode::InstanceOf: return parseInstanceOf();
    case Bytecode::MonitorEnter: return enterMonitor(nullChecked(pop(Type::Ref)), instruction_.nextBci());
    case Bytecode::MonitorExit: return parseMonitorExit();
    default: break;
  }
  if (op <= Bytecode::Ldc2W) return parseConstant();
  if (classfile::isLocalLoad(op)) return push(frame_.locals[index]);
  if (classfile::isLocalStore(op)) {
    frame_.locals[index] = pop(typeOf(classfile::localType(op)));
    return;
  }
  if (classfile::isArrayLoad(op)) return parseArrayLoad();
  if (classfile::isArrayStore(op)) return parseArrayStore();
  if (classfile::isStackShuffle(op)) return parseShuffle();
  if (op >= Bytecode::I2L && op <= Bytecode::I2S) return parseConversion();
  if (op <= Bytecode::DCmpG) return parseArithmetic();
  if (classfile::isFieldAccess(op)) return parseField();
  if (classfile::isInvoke(op)) return parseInvoke();
  switch (instruction_.flow()) {
    case classfile::Flow::Branch: return parseIf();
    case classfile::Flow::Switch: return parseSwitch();
    case classfile::Flow::Return: return parseReturn();
    default: fatal("linked code of {} holds {}", about_.fullName(), instruction_.info().name);
  }
}

void Parser::parseConstant() {
  if (instruction_.op <= Bytecode::SiPush) {
    const Type type = typeOfLetter(instruction_.info().pushes[0]);
    if (type == Type::Float) return push(graph_.floatConstant(static_cast<float>(instruction_.value)));
    if (type == Type::Double) return push(graph_.doubleConstant(instruction_.value));
    return push(graph_.constant(type, instruction_.value));
  }

  const classfile::ConstantPool& pool = *about_.pool;
  const uint32_t index = instruction_.index;
  switch (pool.tag(index)) {
    case classfile::Tag::Integer: return push(graph_.intConstant(pool.intValue(index)));
    case classfile::Tag::Long: return push(graph_.longConstant(pool.longValue(index)));
    case classfile::Tag::Float: return push(graph_.floatConstant(pool.floatValue(index)));
    case classfile::Tag::Double: return push(graph_.doubleConstant(pool.doubleValue(index)));
    default: break;
  }
  if (const std::optional<Constant> constant = facts_.constantAt(method_, index)) {
    return push(nodeOf(graph_, facts_, *constant));
  }
  if (leaveUnresolved()) return;
  const Type type = typeOf(classfile::constantType(pool, index));
  if (!isFloating(type)) return push(callRuntime(RuntimeCall::ResolveConstant, type, {}));
  Node* bits = callRuntime(RuntimeCall::ResolveConstant, type == Type::Float ? Type::Int : Type::Long, {});
  push(emit_.add(Op::Bitcast, type, {bits}));
}

// The opcode table spells out what each does, with a letter for each slot.
void Parser::parseShuffle() {
  const std::string_view pops = instruction_.info().pops;
  const size_t base = frame_.stack.size() - pops.size();
  frame_.stack.resize(base);
  for (const char slot : instruction_.info().pushes) {
    frame_.stack.push_back(stackBefore_[base + pops.find(slot)]);
  }
}

void Parser::parseArithmetic() {
  const std::string_view pops = instruction_.info().pops;
  const Op op = operationOf(instruction_.op);
  const Type type = typeOfLetter(pops[0]);
  if (op == Op::Neg) return push(emit_.add(op, type, {pop(type)}));
  if (isInteger(type) && (op == Op::JavaDiv || op == Op::JavaRem)) return parseDivision(op, type);

  Node* second = pop(typeOfLetter(pops[1]));
  Node* first = pop(type);
  Node* node = graph_.newNode(op, typeOfLetter(instruction_.info().pushes[0]), {first, second});
  if (op == Op::Compare3 && isFloating(type)) {
    node->immediate = instruction_.op == Bytecode::FCmpL || instruction_.op == Bytecode::DCmpL ? -1 : 1;
  }
  push(emit_.add(node));
}

void Parser::parseDivision(Op op, Type type) {
  Node* divisor = pop(type);
  Node* node = graph_.newNode(op, type, {pop(type), divisor});
  Node* isNonZero = emit_.compare(Condition::NotEqual, divisor, graph_.constant(type, 0));
  node->guard = check(isNonZero, DeoptReason::ZeroDivisor, {RuntimeCall::ThrowDivisionByZero, {}});
  push(emit_.add(node));
}

void Parser::parseConversion() {
  Node* value = pop(typeOfLetter(instruction_.info().pops[0]));
  switch (instruction_.op) {
    case Bytecode::I2B: return push(emit_.narrow(value, JavaType::Byte));
    case Bytecode::I2C: return push(emit_.narrow(value, JavaType::Char));
    case Bytecode::I2S: return push(emit_.narrow(value, JavaType::Short));
    default: return push(emit_.add(Op::Convert, typeOfLetter(instruction_.info().pushes[0]), {value}));
  }
}

void Parser::parseInvoke() {
  const size_t base = frame_.stack.size() - operandSlotsOf(instruction_, *about_.pool);
  std::vector<Node*> arguments;
  for (Node* value : std::span(frame_.stack).subspan(base)) {
    if (value != nullptr) arguments.push_back(emit_.known(value));
  }
  frame_.stack.resize(base);
  Node* result =
      Invocation(*this, build_.postponesCalls ? Timing::Later : Timing::Now).link(std::move(arguments));
  if (!emit_.isDead() && result != nullptr) push(result);
}

}  // namespace jkiln::jit
