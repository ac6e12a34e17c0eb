#include "classfile/equivalence.h"

#include <algorithm>

#include "classfile/instruction.h"

namespace jkiln::classfile {
namespace {

bool namesConstant(Op op) {
  return isFieldAccess(op) || isInvoke(op) || op == Op::Ldc || op == Op::Ldc2W || op == Op::New ||
         op == Op::ANewArray || op == Op::CheckCast || op == Op::InstanceOf || op == Op::MultiANewArray;
}

struct Pools {
  // A dynamic constant may be among its own arguments.
  static constexpr int kDeepest = 16;

  bool agree(uint32_t left, uint32_t right, int depth = 0) const {
    const ConstantPool& one = first.pool;
    const ConstantPool& other = second.pool;
    if (one.tag(left) != other.tag(right) || depth > kDeepest) return false;
    const auto firstsAgree = [&] { return agree(one.firstIndex(left), other.firstIndex(right), depth + 1); };
    const auto secondsAgree = [&] {
      return agree(one.secondIndex(left), other.secondIndex(right), depth + 1);
    };
    switch (one.tag(left)) {
      case Tag::Invalid: return true;
      case Tag::Utf8: return one.utf8(left) == other.utf8(right);
      case Tag::Integer: return one.intValue(left) == other.intValue(right);
      case Tag::Long: return one.longValue(left) == other.longValue(right);
      case Tag::Float:
        return std::bit_cast<int32_t>(one.floatValue(left)) ==
               std::bit_cast<int32_t>(other.floatValue(right));
      case Tag::Double:
        return std::bit_cast<int64_t>(one.doubleValue(left)) ==
               std::bit_cast<int64_t>(other.doubleValue(right));
      case Tag::Fieldref:
      case Tag::Methodref:
      case Tag::InterfaceMethodref:
      case Tag::NameAndType: return firstsAgree() && secondsAgree();
      case Tag::MethodHandle:
        return one.methodHandle(left).kind == other.methodHandle(right).kind &&
               agree(one.methodHandle(left).memberIndex, other.methodHandle(right).memberIndex, depth + 1);
      case Tag::Dynamic:
      case Tag::InvokeDynamic:
        return secondsAgree() && agree(first.bootstrapMethods[one.firstIndex(left)],
                                       second.bootstrapMethods[other.firstIndex(right)], depth + 1);
      default: return firstsAgree();
    }
  }

  bool agree(const BootstrapMethod& left, const BootstrapMethod& right, int depth) const {
    if (left.arguments.size() != right.arguments.size()) return false;
    for (size_t index = 0; index < left.arguments.size(); ++index) {
      if (!agree(left.arguments[index], right.arguments[index], depth)) return false;
    }
    return agree(left.methodHandleIndex, right.methodHandleIndex, depth);
  }

  const ClassFile& first;
  const ClassFile& second;
};

}  // namespace

bool isEquivalent(const Code& first, const ClassFile& firstFile, const Code& second,
                  const ClassFile& secondFile) {
  const Pools pools{firstFile, secondFile};
  const auto isSameHandler = [&](const Handler& left, const Handler& right) {
    return left.startBci == right.startBci && left.endBci == right.endBci &&
           left.handlerBci == right.handlerBci && pools.agree(left.catchType, right.catchType);
  };
  if (first.size() != second.size() || first.maxLocals != second.maxLocals ||
      !std::ranges::equal(first.handlers, second.handlers, isSameHandler))
    return false;
  for (uint32_t bci = 0; bci < first.size();) {
    if (first.bytes[bci] != second.bytes[bci]) return false;
    const Instruction left = decode(first.bytes, bci);
    const Instruction right = decode(second.bytes, bci);
    const bool isSame = namesConstant(left.op)
                            ? left.value == right.value && pools.agree(left.index, right.index)
                            : std::ranges::equal(first.bytes.subspan(bci, left.length),
                                                 second.bytes.subspan(bci, right.length));
    if (!isSame) return false;
    bci = left.nextBci();
  }
  return true;
}

}  // namespace jkiln::classfile
