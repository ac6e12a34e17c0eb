#include "classfile/verification/static_constraints.h"

#include <utility>

#include <fmt/core.h>

#include "classfile/instruction.h"

namespace jkiln::classfile {
namespace {

class OperandChecker {
 public:
  OperandChecker(MethodContext& context, const InstructionStarts& starts)
      : context_(context),
        code_(context.method().code),
        pool_(context.pool()),
        version_(context.file().majorVersion),
        starts_(starts) {}

  void check(const Instruction& instruction) {
    forEachTarget(code_.bytes, instruction, [&](uint32_t target) {
      require(starts_.contains(target), "Illegal target of jump or branch");
    });
    const Op op = instruction.op;
    if (isLocalLoad(op) || isLocalStore(op)) return checkLocal(instruction.index, slotCount(localType(op)));
    if (isFieldAccess(op)) return requireEntry(instruction, pool_.is(instruction.index, Tag::Fieldref));
    if (isInvoke(op)) return checkInvoke(instruction);
    switch (op) {
      case Op::IInc:
      case Op::Ret: return checkLocal(instruction.index, 1);
      case Op::Ldc:
      case Op::Ldc2W: return checkConstant(instruction);
      case Op::TableSwitch:
      case Op::LookupSwitch: return checkSwitch(instruction);
      case Op::NewArray:
        return require(newArrayType(instruction.value) != Type::Void, "Illegal primitive array type");
      case Op::New:
      case Op::ANewArray:
      case Op::MultiANewArray:
      case Op::CheckCast:
      case Op::InstanceOf: return checkClassOperand(instruction);
      default: break;
    }
  }

 private:
  void checkLocal(uint32_t slot, uint32_t slots) {
    if (slot + slots <= code_.maxLocals) return;
    context_.fail("Illegal local variable number", fmt::format("Local index {} is invalid", slot));
  }

  void checkConstant(const Instruction& instruction) {
    const uint32_t slots = slotCount(constantType(pool_, instruction.index));
    const bool tooNew = version_ < kJava5 && pool_.is(instruction.index, Tag::Class);
    requireEntry(instruction, slots == (instruction.op == Op::Ldc2W ? 2 : 1) && !tooNew);
  }

  void checkSwitch(const Instruction& instruction) {
    for (uint32_t bci = instruction.bci + 1; version_ < kJava7 && bci % 4 != 0; ++bci) {
      require(code_.bytes[bci] == 0, "Nonzero padding byte in lookupswitch or tableswitch");
    }
    const SwitchTable table(code_.bytes, instruction.bci);
    for (uint32_t row = 1; row < table.size(); ++row) {
      require(table.key(row - 1) < table.key(row), "Bad lookupswitch instruction");
    }
  }

  void checkClassOperand(const Instruction& instruction) {
    requireEntry(instruction, pool_.is(instruction.index, Tag::Class));
    const auto dimensions =
        static_cast<int32_t>(VerificationType::ofClass(pool_.className(instruction.index)).dimensions());
    if (instruction.op == Op::New) require(dimensions == 0, "Illegal use of new instruction");
    if (instruction.op == Op::ANewArray) {
      require(std::cmp_less(dimensions, kMaxArrayDimensions),
              "Illegal anewarray instruction, array has more than 255 dimensions");
    }
    if (instruction.op == Op::MultiANewArray) {
      require(instruction.value > 0 && instruction.value <= dimensions,
              "Illegal dimension in multianewarray instruction");
    }
  }

  void checkInvoke(const Instruction& instruction) {
    const Op op = instruction.op;
    requireEntry(instruction, mayInvoke(op, pool_.tag(instruction.index)));
    if (context_.failed()) return;

    const auto [name, descriptor] = pool_.nameAndType(pool_.secondIndex(instruction.index));
    require(!name.starts_with('<') || (op == Op::InvokeSpecial && name == "<init>"),
            "Illegal call to internal method");
    if (op == Op::InvokeInterface) {
      require(std::cmp_equal(instruction.value, argumentSlots(descriptor) + 1),
              "Inconsistent args count operand in invokeinterface");
      require(code_.bytes[instruction.bci + 4] == 0, "Fourth operand byte of invokeinterface must be zero");
    } else if (op == Op::InvokeDynamic) {
      require(loadU2(&code_.bytes[instruction.bci + 3]) == 0,
              "Third and fourth operand bytes of invokedynamic must be zero");
    }
  }

  bool mayInvoke(Op op, Tag tag) const {
    if (op == Op::InvokeDynamic) return tag == Tag::InvokeDynamic;
    if (op == Op::InvokeInterface) return tag == Tag::InterfaceMethodref;
    return tag == Tag::Methodref ||
           (tag == Tag::InterfaceMethodref && op != Op::InvokeVirtual && version_ >= kJava8);
  }

  void requireEntry(const Instruction& instruction, bool suitable) {
    if (suitable) return;
    context_.fail(fmt::format("Illegal type at constant pool entry {} in class {}", instruction.index,
                              dottedName(context_.file().name)));
  }

  void require(bool holds, std::string_view problem) {
    if (!holds) context_.fail(problem);
  }

  MethodContext& context_;
  const Code& code_;
  const ConstantPool& pool_;
  uint16_t version_;
  const InstructionStarts& starts_;
};

void checkHandler(MethodContext& context, const Handler& handler, const InstructionStarts& starts) {
  if (!starts.contains(handler.startBci) || !starts.endsRange(handler.endBci)) {
    return context.failFormat(
        fmt::format("Illegal exception table range {} to {}", handler.startBci, handler.endBci));
  }
  if (!starts.contains(handler.handlerBci)) {
    return context.failFormat(fmt::format("Illegal exception table handler_pc {}", handler.handlerBci));
  }
  context.moveTo(handler.handlerBci);
  const VerificationType caught = context.caughtType(handler.catchType);
  if (!context.isAssignable(caught, VerificationType::ofClass(kThrowableName))) {
    context.fail(
        fmt::format("Catch type is not a subclass of Throwable in exception handler {}", handler.handlerBci),
        fmt::format("Type {} is not assignable to '{}'", caught.toString(), kThrowableName));
  }
}

}  // namespace

InstructionStarts checkStaticConstraints(MethodContext& context) {
  const Code& code = context.method().code;
  InstructionStarts starts(code.size());
  for (uint32_t bci = 0; bci < code.size() && !context.failed();) {
    context.moveTo(bci);
    starts.add(bci);
    const uint32_t length = checkedLength(code.bytes, bci);
    if (length == 0)
      context.fail("Bad instruction", "The opcode is undefined, or its operands are malformed or cut short.");
    bci += length;
  }

  for (const Handler& handler : code.handlers) {
    checkHandler(context, handler, starts);
  }
  OperandChecker checker(context, starts);
  for (uint32_t bci = 0; bci < code.size() && !context.failed();) {
    context.moveTo(bci);
    const Instruction instruction = decode(code.bytes, bci);
    checker.check(instruction);
    bci = instruction.nextBci();
  }
  return starts;
}

}  // namespace jkiln::classfile
