// jdk.internal.reflect.ConstantPool, through which the library parses annotations. Each native is handed the
// mirror of the pool's class after its receiver.
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/lookup.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/strings.h"
#include "runtime/model/modules.h"
#include "runtime/model/runtime_pool.h"
#include "runtime/services/natives/natives.h"
#include "runtime/services/natives/reflection.h"

namespace jkiln {
namespace {

using classfile::ConstantPool;
using classfile::Tag;

constexpr std::string_view kPool = "jdk/internal/reflect/ConstantPool";

constinit const KnownClass poolClass(kPool);
constinit const KnownField poolOwner(kPool, "constantPoolOop", "Ljava/lang/Object;");

// A function that may collect while it reads from this holds a CurrentPool.
const RuntimePool& versionOf(const Class* owner) { return *owner->currentPool; }

// The pool, once the entry is known to have a tag from `first` to `last`.
Throws<const ConstantPool*> poolWith(Thread& thread, const Class* owner, int32_t index, Tag first, Tag last) {
  const ConstantPool& pool = versionOf(owner).symbols();
  if (index <= 0 || static_cast<uint32_t>(index) >= pool.size()) {
    return throwNew(thread, "java/lang/IllegalArgumentException", "Constant pool index out of bounds");
  }
  if (pool.tag(index) < first || pool.tag(index) > last) {
    return throwNew(thread, "java/lang/IllegalArgumentException", "Wrong type at constant pool index");
  }
  return &pool;
}

Throws<const ConstantPool*> poolWith(Thread& thread, const Class* owner, int32_t index, Tag tag) {
  return poolWith(thread, owner, index, tag, tag);
}

Throws<const ConstantPool*> poolWithMember(Thread& thread, const Class* owner, int32_t index) {
  return poolWith(thread, owner, index, Tag::Fieldref, Tag::InterfaceMethodref);
}

Throws<Ref> getConstantPool(Thread& thread, Class* self) {
  if (self->file == nullptr) return Ref();
  const Local pool(thread, TRY(newBareInstance(thread, poolClass)));
  setField(pool, poolOwner, self->mirror);
  return pool.get();
}

int32_t size(Thread& /*thread*/, Handle /*self*/, Class* owner) { return versionOf(owner).symbols().size(); }

Throws<int8_t> tagAt(Thread& thread, Handle /*self*/, Class* owner, int32_t index) {
  return static_cast<int8_t>(TRY(poolWith(thread, owner, index, Tag::Invalid, Tag::Package))->tag(index));
}

template <Tag kTag, auto kRead>
auto numberAt(Thread& thread, Handle /*self*/, Class* owner, int32_t index)
    -> Throws<decltype((owner->file->pool.*kRead)(0))> {
  return (TRY(poolWith(thread, owner, index, kTag))->*kRead)(index);
}

Throws<Ref> utf8At(Thread& thread, Handle /*self*/, Class* owner, int32_t index) {
  const CurrentPool version(thread, owner);
  return newString(thread, TRY(poolWith(thread, owner, index, Tag::Utf8))->utf8(index));
}

Throws<Ref> stringAt(Thread& thread, Handle /*self*/, Class* owner, int32_t index) {
  const CurrentPool version(thread, owner);
  return internString(thread, TRY(poolWith(thread, owner, index, Tag::String))->string(index));
}

template <bool kLoad>
Throws<Class*> classAt(Thread& thread, Handle /*self*/, Class* owner, int32_t index) {
  const CurrentPool version(thread, owner);
  TRY(poolWith(thread, owner, index, Tag::Class));
  return kLoad ? resolveClass(thread, versionOf(owner), index) : peekClass(versionOf(owner), index);
}

template <bool kLoad>
Throws<Ref> methodAt(Thread& thread, Handle self, Class* owner, int32_t index) {
  const CurrentPool version(thread, owner);
  const classfile::MemberRef member =
      TRY(poolWith(thread, owner, index, Tag::Methodref, Tag::InterfaceMethodref))->memberRef(index);
  const Class* holder = TRY(classAt<kLoad>(thread, self, owner, member.classIndex));
  if (holder == nullptr) return Ref();
  if (Method* method = lookUpMethod(holder, member.name, member.descriptor)) {
    return newReflectedMethod(thread, method);
  }
  return throwNew(thread, "java/lang/RuntimeException", "Unable to look up method in target class");
}

template <bool kLoad>
Throws<Ref> fieldAt(Thread& thread, Handle self, Class* owner, int32_t index) {
  const CurrentPool version(thread, owner);
  const classfile::MemberRef member = TRY(poolWith(thread, owner, index, Tag::Fieldref))->memberRef(index);
  const Class* holder = TRY(classAt<kLoad>(thread, self, owner, member.classIndex));
  if (holder == nullptr) return Ref();
  if (Field* field = lookUpField(holder, member.name, member.descriptor))
    return newReflectedField(thread, field);
  return throwNew(thread, "java/lang/RuntimeException", "Unable to look up field in target class");
}

Throws<Ref> memberInfoAt(Thread& thread, Handle /*self*/, Class* owner, int32_t index) {
  const CurrentPool version(thread, owner);
  const classfile::MemberRef member = TRY(poolWithMember(thread, owner, index))->memberRef(index);
  return newStringArray(thread, std::array{member.className, member.name, member.descriptor});
}

Throws<Ref> nameAndTypeInfoAt(Thread& thread, Handle /*self*/, Class* owner, int32_t index) {
  const CurrentPool version(thread, owner);
  const auto [name, descriptor] = TRY(poolWith(thread, owner, index, Tag::NameAndType))->nameAndType(index);
  return newStringArray(thread, std::array{name, descriptor});
}

Throws<int32_t> classIndexAt(Thread& thread, Handle /*self*/, Class* owner, int32_t index) {
  return TRY(poolWithMember(thread, owner, index))->firstIndex(index);
}

Throws<int32_t> nameAndTypeIndexAt(Thread& thread, Handle /*self*/, Class* owner, int32_t index) {
  if (!versionOf(owner).symbols().is(index, Tag::InvokeDynamic)) TRY(poolWithMember(thread, owner, index));
  return versionOf(owner).symbols().secondIndex(index);
}

constexpr std::array kNatives = {
    native<getConstantPool>("java/lang/Class", "getConstantPool"),
    native<size>(kPool, "getSize0"),
    native<tagAt>(kPool, "getTagAt0"),
    native<numberAt<Tag::Integer, &ConstantPool::intValue>>(kPool, "getIntAt0"),
    native<numberAt<Tag::Long, &ConstantPool::longValue>>(kPool, "getLongAt0"),
    native<numberAt<Tag::Float, &ConstantPool::floatValue>>(kPool, "getFloatAt0"),
    native<numberAt<Tag::Double, &ConstantPool::doubleValue>>(kPool, "getDoubleAt0"),
    native<utf8At>(kPool, "getUTF8At0"),
    native<stringAt>(kPool, "getStringAt0"),
    native<classAt<true>>(kPool, "getClassAt0"),
    native<classAt<false>>(kPool, "getClassAtIfLoaded0"),
    native<methodAt<true>>(kPool, "getMethodAt0"),
    native<methodAt<false>>(kPool, "getMethodAtIfLoaded0"),
    native<fieldAt<true>>(kPool, "getFieldAt0"),
    native<fieldAt<false>>(kPool, "getFieldAtIfLoaded0"),
    native<memberInfoAt>(kPool, "getMemberRefInfoAt0"),
    native<nameAndTypeInfoAt>(kPool, "getNameAndTypeRefInfoAt0"),
    native<classIndexAt>(kPool, "getClassRefIndexAt0"),
    native<nameAndTypeIndexAt>(kPool, "getNameAndTypeRefIndexAt0"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
