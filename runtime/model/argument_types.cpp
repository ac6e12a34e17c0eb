#include "runtime/model/argument_types.h"

#include <array>
#include <bit>

#include "runtime/model/class_space.h"

namespace jkiln {
namespace {

using classfile::Type;

// Most methods take a few ints and references. They share these lists, which therefore stay in the cache. The
// index has a bit for each argument, set for a reference, below a leading one.
constexpr size_t kMostSharedArguments = 7;

constexpr auto kSharedLists = [] {
  std::array<std::array<Type, kMostSharedArguments + 1>, 2U << kMostSharedArguments> lists{};
  for (unsigned index = 1; index < lists.size(); ++index) {
    const int count = std::bit_width(index) - 1;
    lists[index][0] = static_cast<Type>(count);
    for (int argument = 1; argument <= count; ++argument) {
      lists[index][argument] = (index >> (count - argument) & 1U) != 0 ? Type::Reference : Type::Int;
    }
  }
  return lists;
}();

// The first byte of a list is the count.
const Type* findSharedList(const Method& method) {
  if (method.argumentSlots > kMostSharedArguments) return nullptr;
  unsigned index = method.isStatic() ? 0b1 : 0b11;
  for (const std::string_view parameter : classfile::Parameters(method.descriptor())) {
    const Type type = classfile::stackType(classfile::typeOf(parameter));
    if (type != Type::Int && type != Type::Reference) return nullptr;
    index = index << 1U | (type == Type::Reference ? 1 : 0);
  }
  return kSharedLists[index].data();
}

const Type* makeOwnList(const Method& method) {
  const std::span<Type> list = arenaOf(method.holder).allocateArray<Type>(method.argumentSlots + 1);
  size_t count = 0;
  if (!method.isStatic()) list[++count] = Type::Reference;
  for (const std::string_view parameter : classfile::Parameters(method.descriptor())) {
    list[++count] = classfile::stackType(classfile::typeOf(parameter));
  }
  list[0] = static_cast<Type>(count);
  return list.data();
}

[[gnu::noinline]] const Type* listArgumentTypes(Method* method) {
  const Type* list = findSharedList(*method);
  if (list == nullptr) list = makeOwnList(*method);
  method->argumentTypes.store(list, std::memory_order_release);
  return list;
}

}  // namespace

std::span<const Type> argumentTypesOf(Method* method) {
  const Type* list = method->argumentTypes.load(std::memory_order_acquire);
  if (list == nullptr) list = listArgumentTypes(method);
  return {list + 1, static_cast<size_t>(list[0])};
}

}  // namespace jkiln
