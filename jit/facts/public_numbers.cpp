#include "jit/facts/public_numbers.h"

#include <algorithm>
#include <bit>

#include "classfile/instruction.h"

namespace jkiln::jit {
namespace {

using classfile::Tag;
using classfile::Type;

// The offset of nearly any field is within this.
constexpr uint64_t kLargestSmallSize = 1024;
// No printable character is.
constexpr uint64_t kLargestSmallByte = 31;

bool isInPool(const classfile::ConstantPool& pool, Type type, int64_t bits) {
  for (uint32_t index = 1; index < pool.size(); ++index) {
    const Tag tag = pool.tag(index);
    if ((tag == Tag::Integer && pool.intValue(index) == bits) ||
        (tag == Tag::Long && pool.longValue(index) == bits))
      return true;
    if (type == Type::Float && tag == Tag::Float && std::bit_cast<int32_t>(pool.floatValue(index)) == bits)
      return true;
    if (type == Type::Double && tag == Tag::Double && std::bit_cast<int64_t>(pool.doubleValue(index)) == bits)
      return true;
  }
  return false;
}

bool isPushedBy(const classfile::Code& code, int64_t value) {
  for (uint32_t bci = 0; bci < code.size();) {
    const classfile::Instruction instruction = classfile::decode(code.bytes, bci);
    if (instruction.op == classfile::Op::SiPush && instruction.value == value) return true;
    bci = instruction.nextBci();
  }
  return false;
}

}  // namespace

bool isFlagOrSmallSize(Type type, int64_t bits) {
  const uint64_t magnitude = bits < 0 ? -static_cast<uint64_t>(bits) : bits;
  switch (type) {
    case Type::Boolean: return true;
    case Type::Byte:
    case Type::Char: return magnitude <= kLargestSmallByte;
    case Type::Float:
    case Type::Double: return bits == 0;
    // A power of two, or its mask, tells no more than a small size does.
    default:
      return magnitude <= kLargestSmallSize || std::has_single_bit(magnitude) ||
             std::has_single_bit(magnitude + 1);
  }
}

bool standsIn(const classfile::ClassFile& file, Type type, int64_t bits) {
  return isInPool(file.pool, type, bits) ||
         std::ranges::any_of(file.methods, [&](const classfile::MethodInfo& method) {
           return method.name == "<clinit>" && isPushedBy(method.code, bits);
         });
}

}  // namespace jkiln::jit
