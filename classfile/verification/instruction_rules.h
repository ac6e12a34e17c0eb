#pragma once

#include <string_view>
#include <vector>

#include "classfile/instruction.h"
#include "classfile/verification/method_context.h"

namespace jkiln::classfile {

// The type rule of each instruction (JVMS 4.10.1.9), shared by type checking and type inference: it checks
// the operands in a frame, and turns the frame into the one after the instruction. Control flow is the
// caller's.
class InstructionRules {
 public:
  // `code` meets the static constraints. It is the method's own, or what inlineSubroutines made of it.
  InstructionRules(MethodContext& context, const Code& code, TypeFrame& frame)
      : context_(context), code_(code), pool_(context.pool()), frame_(frame) {}

  void apply(const Instruction& instruction);

  // A handler of a constructor call may meet the object in either state, so both frames flow into it.
  bool callsConstructor(const Instruction& instruction) const {
    return instruction.op == Op::InvokeSpecial && pool_.memberRef(instruction.index).name == "<init>";
  }

 private:
  using Kind = VerificationType::Kind;

  void applyOther(const Instruction& instruction);
  void applyFixedRule(const OpInfo& info);
  void shuffle(const OpInfo& info);
  void loadLocal(uint32_t slot, Type type);
  void storeLocal(uint32_t slot, Type type);
  void loadElement(Op op);
  void storeElement(Op op);
  void loadConstant(uint32_t index);
  void accessField(const Instruction& instruction);
  void invoke(const Instruction& instruction);
  void popArguments(std::string_view descriptor);
  void popVirtualReceiver(const MemberRef& method);
  void checkSpecialCallee(const MemberRef& method, bool isInterfaceMethod);
  void construct(const MemberRef& constructor);
  void createObject(uint32_t bci);
  void returnFromMethod(Op op);
  void checkProtectedAccess(const MemberRef& reference, TypeRelations::Member member,
                            VerificationType receiver);

  VerificationType checkedLocal(uint32_t slot, Type type);
  VerificationType classOperand(uint32_t index) const {
    return VerificationType::ofClass(pool_.className(index));
  }
  VerificationType popSlot();
  VerificationType pop(VerificationType expected);
  VerificationType popReference();
  VerificationType popArray(Op op);
  void push(VerificationType type) { appendSlots(frame_.stack, type); }
  void failOperand(VerificationType actual, std::string_view expected,
                   std::string_view problem = "Bad type on operand stack");

  MethodContext& context_;
  const Code& code_;
  const ConstantPool& pool_;
  TypeFrame& frame_;
  std::vector<VerificationType> parameters_;  // Reused from call to call.
};

}  // namespace jkiln::classfile
