#include "classfile/verification/instruction_rules.h"

#include <algorithm>
#include <array>
#include <ranges>

#include <fmt/core.h>

namespace jkiln::classfile {
namespace {

VerificationType objectType() { return VerificationType::ofClass(kObjectName); }

void replaceAll(std::vector<VerificationType>& slots, VerificationType from, VerificationType to) {
  std::replace(slots.begin(), slots.end(), from, to);
}

}  // namespace

void InstructionRules::apply(const Instruction& instruction) {
  const Op op = instruction.op;
  if (isLocalLoad(op)) {
    loadLocal(instruction.index, localType(op));
  } else if (isLocalStore(op)) {
    storeLocal(instruction.index, localType(op));
  } else if (isInvoke(op)) {
    invoke(instruction);
  } else if (isFieldAccess(op)) {
    accessField(instruction);
  } else if (isStackShuffle(op)) {
    shuffle(instruction.info());
  } else if (isArrayLoad(op)) {
    loadElement(op);
  } else if (isArrayStore(op)) {
    storeElement(op);
  } else if (instruction.flow() == Flow::Return) {
    returnFromMethod(op);
  } else {
    applyOther(instruction);
  }
  if (frame_.stack.size() > code_.maxStack)
    context_.fail("Operand stack overflow", "Exceeded max stack size.");
}

void InstructionRules::applyOther(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::AConstNull: {
      const Op original{context_.method().code.bytes[code_.originalBci(instruction.bci)]};
      return push(original == Op::AConstNull ? Kind::Null : Kind::ReturnAddress);  // Else an inlined jsr.
    }
    case Op::Ldc:
    case Op::Ldc2W: return loadConstant(instruction.index);
    case Op::IInc: checkedLocal(instruction.index, Type::Int); return;
    case Op::New: return createObject(instruction.bci);
    case Op::NewArray:
      pop(Kind::Int);
      return push(VerificationType::arrayOfPrimitive(newArrayType(instruction.value)));
    case Op::ANewArray: {
      pop(Kind::Int);
      const VerificationType component = classOperand(instruction.index);
      return push(component.withDimensions(component.dimensions() + 1));
    }
    case Op::MultiANewArray:
      for (int32_t dimension = 0; dimension < instruction.value; ++dimension) {
        pop(Kind::Int);
      }
      return push(classOperand(instruction.index));
    case Op::ArrayLength: popArray(instruction.op); return push(Kind::Int);
    case Op::AThrow: pop(VerificationType::ofClass(kThrowableName)); return;
    case Op::CheckCast: pop(objectType()); return push(classOperand(instruction.index));
    case Op::InstanceOf: pop(objectType()); return push(Kind::Int);
    case Op::Jsr:
    case Op::Ret:
      return context_.fail("Bad instruction", "Subroutines are not allowed from class file version 51.");
    default: return applyFixedRule(instruction.info());
  }
}

void InstructionRules::applyFixedRule(const OpInfo& info) {
  for (const char letter : std::views::reverse(info.pops)) {
    if (letter == 'A') {
      popReference();
    } else {
      pop(VerificationType::ofPrimitive(typeOf(letter)));
    }
  }
  if (!info.pushes.empty()) push(VerificationType::ofPrimitive(typeOf(info.pushes)));
}

// All forms of dup and its kin come to one rule: the halves of a long or double stay together.
void InstructionRules::shuffle(const OpInfo& info) {
  std::array<VerificationType, 4> slots;
  for (size_t i = info.pops.size(); i-- > 0;) {
    slots[i] = popSlot();
    if (slots[i].is(Kind::Top) || (i == 0 && slots[i].is(Kind::SecondHalf)))
      failOperand(slots[i], "category1 type");
  }
  char previous = 0;
  for (const char letter : info.pushes) {
    const VerificationType slot = slots[letter - 'a'];
    if (slot.is(Kind::SecondHalf) && previous != letter - 1) failOperand(slot, "category1 type");
    frame_.stack.push_back(slot);
    previous = letter;
  }
}

void InstructionRules::loadLocal(uint32_t slot, Type type) { push(checkedLocal(slot, type)); }

VerificationType InstructionRules::checkedLocal(uint32_t slot, Type type) {
  const VerificationType actual = frame_.local(slot);
  const VerificationType primitive = VerificationType::ofPrimitive(type);
  const bool whole = !actual.isTwoSlots() || frame_.local(slot + 1).is(Kind::SecondHalf);
  if (!whole || (type == Type::Reference ? !actual.isReference() : actual != primitive)) {
    context_.failAssignment("Bad local variable type", actual, fmt::format("locals[{}]", slot),
                            type == Type::Reference ? "reference type" : primitive.toString());
  }
  return actual;
}

void InstructionRules::storeLocal(uint32_t slot, Type type) {
  VerificationType value;
  if (type != Type::Reference) {
    value = pop(VerificationType::ofPrimitive(type));
  } else {
    value = !frame_.stack.empty() && frame_.stack.back().is(Kind::ReturnAddress) ? popSlot() : popReference();
  }

  std::vector<VerificationType>& locals = frame_.locals;
  const uint32_t end = slot + slotCount(type);
  if (locals.size() < end) locals.resize(end);
  // A long or double that is overwritten in part is lost.
  if (slot > 0 && locals[slot - 1].isTwoSlots()) locals[slot - 1] = Kind::Top;
  if (frame_.local(end).is(Kind::SecondHalf)) locals[end] = Kind::Top;
  locals[end - 1] = Kind::SecondHalf;
  locals[slot] = value;
}

void InstructionRules::loadElement(Op op) {
  pop(Kind::Int);
  const VerificationType array = popArray(op);
  if (op != Op::AALoad) return push(VerificationType::ofPrimitive(arrayElementType(op)));
  push(array.isArray() ? array.withDimensions(array.dimensions() - 1) : Kind::Null);
}

void InstructionRules::storeElement(Op op) {
  pop(op == Op::AAStore ? objectType() : VerificationType::ofPrimitive(arrayElementType(op)));
  pop(Kind::Int);
  popArray(op);
}

void InstructionRules::loadConstant(uint32_t index) {
  switch (pool_.tag(index)) {
    case Tag::String: return push(VerificationType::ofClass("java/lang/String"));
    case Tag::Class: return push(VerificationType::ofClass("java/lang/Class"));
    case Tag::MethodHandle: return push(VerificationType::ofClass("java/lang/invoke/MethodHandle"));
    case Tag::MethodType: return push(VerificationType::ofClass("java/lang/invoke/MethodType"));
    case Tag::Dynamic: return push(VerificationType::ofDescriptor(pool_.descriptorOf(index)));
    default: return push(VerificationType::ofPrimitive(constantType(pool_, index)));
  }
}

void InstructionRules::accessField(const Instruction& instruction) {
  const Op op = instruction.op;
  const MemberRef field = pool_.memberRef(instruction.index);
  const VerificationType holder = VerificationType::ofClass(field.className);
  const VerificationType value = VerificationType::ofDescriptor(field.descriptor);
  if (holder.isArray())
    context_.fail(fmt::format("Expecting reference to class at constant pool index {}", instruction.index));

  if (op == Op::PutField || op == Op::PutStatic) pop(value);
  if (op == Op::PutField || op == Op::GetField) {
    // A constructor may set its own class's fields before it calls super().
    const bool setsOwnField = op == Op::PutField && !frame_.stack.empty() &&
                              frame_.stack.back().is(Kind::UninitializedThis) &&
                              holder == context_.currentType() &&
                              context_.file().findField(field.name, field.descriptor) != nullptr;
    if (setsOwnField) {
      popSlot();
    } else {
      checkProtectedAccess(field, TypeRelations::Member::Field, pop(holder));
    }
  }
  if (op == Op::GetField || op == Op::GetStatic) push(value);
}

void InstructionRules::invoke(const Instruction& instruction) {
  const std::string_view descriptor = pool_.descriptorOf(instruction.index);
  const MemberRef method = pool_.memberRef(instruction.index);
  popArguments(descriptor);
  if (instruction.op == Op::InvokeVirtual) {
    popVirtualReceiver(method);
  } else if (instruction.op == Op::InvokeInterface) {
    pop(VerificationType::ofClass(method.className));
  } else if (callsConstructor(instruction)) {
    construct(method);
  } else if (instruction.op == Op::InvokeSpecial) {
    checkSpecialCallee(method, pool_.is(instruction.index, Tag::InterfaceMethodref));
    pop(context_.currentType());
  }
  const std::string_view result = returnDescriptor(descriptor);
  if (result != "V") push(VerificationType::ofDescriptor(result));
}

void InstructionRules::popArguments(std::string_view descriptor) {
  parameters_.clear();
  for (const std::string_view parameter : Parameters(descriptor)) {
    parameters_.push_back(VerificationType::ofDescriptor(parameter));
  }
  for (const VerificationType parameter : std::views::reverse(parameters_)) {
    pop(parameter);
  }
}

void InstructionRules::popVirtualReceiver(const MemberRef& method) {
  const VerificationType receiver = pop(VerificationType::ofClass(method.className));
  // An array's clone is public, though old compilers name Object's.
  if (receiver.isArray() && method.name == "clone") return;
  checkProtectedAccess(method, TypeRelations::Member::Method, receiver);
}

void InstructionRules::checkSpecialCallee(const MemberRef& method, bool isInterfaceMethod) {
  const ClassFile& file = context_.file();
  if (method.className == file.name || method.className == file.superName ||
      std::ranges::find(file.interfaceNames, method.className) != file.interfaceNames.end()) {
    return;
  }
  if (!context_.isAssignable(context_.currentType(), VerificationType::ofClass(method.className))) {
    context_.fail("Bad invokespecial instruction: current class isn't assignable to reference class.");
  } else if (isInterfaceMethod) {
    context_.fail(
        "Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
  }
}

void InstructionRules::construct(const MemberRef& constructor) {
  const VerificationType receiver = popReference();
  const VerificationType named = VerificationType::ofClass(constructor.className);
  VerificationType initialized;
  if (receiver.is(Kind::UninitializedThis)) {
    initialized = context_.currentType();
    if (named != initialized && constructor.className != context_.file().superName) {
      context_.fail("Bad <init> method call", fmt::format("Type {} is neither {} nor its superclass",
                                                          named.toString(), initialized.toString()));
    }
    frame_.thisIsUninitialized = false;
  } else if (receiver.is(Kind::Uninitialized)) {
    initialized = classOperand(decode(code_.bytes, receiver.newBci()).index);
    if (named != initialized) {
      context_.fail("Call to wrong <init> method",
                    fmt::format("Type {} is not assignable to {}", named.toString(), initialized.toString()));
    }
    checkProtectedAccess(constructor, TypeRelations::Member::Method, initialized);
  } else {
    return failOperand(receiver, "an uninitialized object", "Bad operand type when invoking <init>");
  }
  replaceAll(frame_.locals, receiver, initialized);
  replaceAll(frame_.stack, receiver, initialized);
}

// An earlier object from the same instruction must not pass for initialized when this one is.
void InstructionRules::createObject(uint32_t bci) {
  const VerificationType object = VerificationType::uninitialized(bci);
  if (std::ranges::find(frame_.stack, object) != frame_.stack.end()) {
    context_.fail("Uninitialized object exists on backward branch");
  }
  replaceAll(frame_.locals, object, Kind::Top);
  push(object);
}

void InstructionRules::returnFromMethod(Op op) {
  const std::string_view result = returnDescriptor(context_.method().descriptor);
  if (op == Op::Return) {
    if (result != "V") context_.fail("Method expects a return value");
    if (frame_.thisIsUninitialized) context_.fail("Constructor must call super() or this() before return");
    return;
  }
  const VerificationType value =
      op == Op::AReturn ? popReference() : pop(VerificationType::ofPrimitive(typeOf(infoOf(op).pops)));
  if (result == "V") return context_.fail("Method does not expect a return value");
  const VerificationType declared = VerificationType::ofDescriptor(result);
  if (!context_.isAssignable(value, declared)) {
    failOperand(value, declared.toString() + " (from method signature)", "Bad return type");
  }
}

void InstructionRules::checkProtectedAccess(const MemberRef& reference, TypeRelations::Member member,
                                            VerificationType receiver) {
  if (context_.failed() || receiver == context_.currentType()) return;
  TypeRelations& relations = context_.relations();
  if (relations.needsProtectedCheck(reference, member) && !relations.passesProtectedCheck(receiver)) {
    failOperand(receiver, context_.currentType().toString(), "Bad access to protected data");
  }
}

VerificationType InstructionRules::popSlot() {
  if (frame_.stack.empty()) {
    context_.fail("Operand stack underflow", "Attempt to pop empty stack.");
    return Kind::Top;
  }
  const VerificationType slot = frame_.stack.back();
  frame_.stack.pop_back();
  return slot;
}

VerificationType InstructionRules::pop(VerificationType expected) {
  VerificationType actual = popSlot();
  if (actual.is(Kind::SecondHalf)) actual = popSlot();
  if (!context_.isAssignable(actual, expected)) failOperand(actual, expected.toString());
  return actual;
}

VerificationType InstructionRules::popReference() {
  const VerificationType actual = popSlot();
  if (!actual.isReference()) failOperand(actual, "reference type");
  return actual;
}

// Null passes for an array of any type.
VerificationType InstructionRules::popArray(Op op) {
  const VerificationType array = popSlot();
  if (array.is(Kind::Null)) return array;
  const Type held = array.componentKind() == Type::Boolean ? Type::Byte : array.componentKind();
  if (array.isArray() && (op == Op::ArrayLength || held == arrayElementType(op))) return array;
  failOperand(
      array,
      op == Op::ArrayLength ? "an array" : fmt::format("an array of {}", typeName(arrayElementType(op))),
      fmt::format("Bad type on operand stack in {}", nameOf(op)));
  return Kind::Null;
}

// `actual` has just been popped.
void InstructionRules::failOperand(VerificationType actual, std::string_view expected,
                                   std::string_view problem) {
  context_.failAssignment(problem, actual, fmt::format("stack[{}]", frame_.stack.size()), expected);
}

}  // namespace jkiln::classfile
