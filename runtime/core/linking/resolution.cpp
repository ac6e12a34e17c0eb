// Resolving the entries of constant pools for instructions (JVMS 5.4.3), and the compiler's view of the same.
#include "classfile/instruction.h"
#include "runtime/core/bootstraps/form_memos.h"
#include "runtime/core/linking/access.h"
#include "runtime/core/linking/dynamic_linking.h"
#include "runtime/core/linking/members.h"
#include "runtime/core/linking/resolved_entry.h"
#include "runtime/core/linking/signature_polymorphism.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/strings.h"
#include "runtime/model/class_space.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

using classfile::Op;
using classfile::ReferenceKind;
using classfile::Tag;

constexpr std::string_view kIncompatibleChange = "java/lang/IncompatibleClassChangeError";

// An instruction whose operand is a two-byte index into the constant pool.
struct Use {
  const RuntimePool& from;
  const uint8_t* instruction;
  Op op;
  uint16_t poolIndex;

  Use(const MethodBody& body, uint32_t bci) : Use(body.pool, &body.code.bytes[bci]) {}
  Use(const RuntimePool& version, const uint8_t* bytes)
      : from(version),
        instruction(bytes),
        op(static_cast<Op>(*instruction)),
        poolIndex(classfile::loadU2(instruction + 1)) {}

  const classfile::ConstantPool& pool() const { return from.symbols(); }
  ResolvedEntry& entry() const { return from.resolved[poolIndex]; }
  uint16_t classIndex() const { return pool().firstIndex(poolIndex); }

  MemberQuery query(Class* referenced) const {
    const auto [name, descriptor] = pool().nameAndType(pool().secondIndex(poolIndex));
    return {.from = from.holder, .referenced = referenced, .name = name, .descriptor = descriptor};
  }

  ResolvedEntry& callEntry() const {
    const uintptr_t key = op == Op::InvokeDynamic ? reinterpret_cast<uintptr_t>(instruction) : *instruction;
    return CallList::find(entry(), key, from.space->arena());
  }
};

// The checks that a field instruction adds to resolution (JVMS 6.5).
Linked<Field*> checkFieldUse(const Method* method, Op op, Field* field) {
  const bool wantsStatic = op == Op::GetStatic || op == Op::PutStatic;
  const std::string_view kind = wantsStatic ? "static" : "non-static";
  const auto fail = [&](std::string_view errorClass, std::string message) {
    return std::unexpected(LinkError{.errorClass = errorClass, .message = std::move(message)});
  };
  if (field->isStatic() != wantsStatic) {
    return fail(kIncompatibleChange,
                fmt::format("Expected {} field {}.{}", kind, field->holder->javaName(), field->name()));
  }
  if (!field->isFinal() || op == Op::GetStatic || op == Op::GetField) return field;

  const std::string_view initializer = wantsStatic ? "<clinit>" : "<init>";
  const bool isOwn = field->holder == method->holder;
  if (isOwn && (method->name() == initializer || method->holder->file->majorVersion < classfile::kJava9)) {
    return field;
  }
  const std::string place =
      isOwn ? fmt::format("method ({}) than the initializer method {} ", method->name(), initializer)
            : fmt::format("class ({}) than the field's declaring class", method->holder->javaName());
  return fail("java/lang/IllegalAccessError",
              fmt::format("Update to {} final field {}.{} attempted from a different {}", kind,
                          field->holder->javaName(), field->name(), place));
}

ReferenceKind referenceKindOf(Op op) {
  switch (op) {
    case Op::InvokeStatic: return ReferenceKind::InvokeStatic;
    case Op::InvokeSpecial: return ReferenceKind::InvokeSpecial;
    case Op::InvokeInterface: return ReferenceKind::InvokeInterface;
    default: return ReferenceKind::InvokeVirtual;
  }
}

Linked<CallLink> linkInstruction(const Use& use, Class* referenced) {
  const MemberQuery query = use.query(referenced);
  const bool mayNameEither = use.op == Op::InvokeStatic || use.op == Op::InvokeSpecial;
  if (mayNameEither && use.pool().is(use.poolIndex, Tag::InterfaceMethodref) != referenced->isInterface()) {
    return std::unexpected(LinkError{
        .errorClass = kIncompatibleChange,
        .message = fmt::format("Method '{}' must be {}Methodref constant",
                               classfile::readableMethod(referenced->name, query.name, query.descriptor),
                               referenced->isInterface() ? "Interface" : "")});
  }
  Linked<CallLink> link = linkCall(query, referenceKindOf(use.op));
  if (link && isFormGenerator(*link->method.get())) link->method = standInFor(link->method);
  return link;
}

Throws<const CallLink*> linkAnyCall(Thread& thread, const Use& use) {
  if (use.op == Op::InvokeDynamic) return linkCallSite(thread, use.from, use.poolIndex);
  Class* referenced = TRY(resolveClass(thread, use.from, use.classIndex()));
  const CallLink link =
      TRY(linkOrThrow(thread, use.from.holder, [&] { return linkInstruction(use, referenced); }));
  if (isSignaturePolymorphic(link.method))
    return linkPolymorphicCall(thread, use.from, use.query(referenced));
  return use.from.space->arena().create<CallLink>(link);
}

Field* peekFieldOf(const Use& use) {
  if (auto* field = use.entry().get<Field>()) return field;
  Class* referenced = peekClass(use.from, use.classIndex());
  if (referenced == nullptr) return nullptr;
  const Linked<Field*> linked = linkField(use.query(referenced));
  return linked ? use.entry().publish(*linked) : nullptr;
}

const CallLink* peekCallOf(const Use& use) {
  ResolvedEntry& entry = use.callEntry();
  if (const auto* link = entry.get<const CallLink>()) return link;
  if (use.op == Op::InvokeDynamic || entry.hasFailed()) return nullptr;

  Class* referenced = peekClass(use.from, use.classIndex());
  if (referenced == nullptr) return nullptr;
  const Linked<CallLink> link = linkInstruction(use, referenced);
  if (!link || isSignaturePolymorphic(link->method)) return nullptr;
  return entry.publish(use.from.space->arena().create<CallLink>(*link));
}

// Whether the call may be linked to a method that the VM makes up, which no linking would give an entry.
bool mayCallStandIn(const Use& use) {
  const Class* referenced = peekClass(use.from, use.classIndex());
  if (referenced == nullptr) return false;
  const MemberQuery query = use.query(nullptr);
  const Class* handle = findLoadedClass(bootLoader(), "java/lang/invoke/MethodHandle");
  const Method* declared = referenced->findMethod(query.name, query.descriptor);
  return declared != nullptr
             ? isFormGenerator(*declared) || isSignaturePolymorphic(declared)
             : referenced->isSubtypeOf(handle) && findSignaturePolymorphic(handle, query.name) != nullptr;
}

// A hidden class can name itself, though its loader does not know it.
bool namesItself(const RuntimePool& from, std::string_view name) { return name == from.file->name; }

const Slot* asSlot(Object* const* root) { return reinterpret_cast<const Slot*>(root); }

std::optional<Slot> numberAt(const classfile::ConstantPool& pool, uint32_t index) {
  switch (pool.tag(index)) {
    case Tag::Integer: return pool.intValue(index);
    case Tag::Long: return pool.longValue(index);
    case Tag::Float: return pool.floatValue(index);
    case Tag::Double: return pool.doubleValue(index);
    default: return std::nullopt;
  }
}

Throws<const Slot*> computeConstant(Thread& thread, const RuntimePool& from, uint32_t poolIndex) {
  const classfile::ConstantPool& pool = from.symbols();
  Slot value;
  switch (pool.tag(poolIndex)) {
    case Tag::String: value = TRY(internString(thread, pool.string(poolIndex))); break;
    case Tag::MethodType: value = TRY(newMethodType(thread, from.holder, pool.methodType(poolIndex))); break;
    case Tag::MethodHandle: value = TRY(newMethodHandle(thread, from, poolIndex)); break;
    case Tag::Dynamic: value = TRY(computeDynamicConstant(thread, from, poolIndex)); break;
    default:
      return throwFormatted(thread, "java/lang/VerifyError",
                            "Illegal type at constant pool entry {} in class {}", poolIndex,
                            from.holder->javaName());
  }
  if (classfile::constantType(pool, poolIndex) != classfile::Type::Reference) {
    return from.space->arena().create<Slot>(value);
  }
  return asSlot(from.space->newRoot(value.asRef()));
}

}  // namespace

Class* peekClass(const RuntimePool& from, uint32_t poolIndex) {
  ResolvedEntry& entry = from.resolved[poolIndex];
  if (auto* klass = entry.get<Class>()) return klass;
  const std::string_view name = from.symbols().className(poolIndex);
  Class* klass = namesItself(from, name) ? from.holder : findLoadedClass(from.holder->loader, name);
  return klass != nullptr && canAccessClass(from.holder, klass) ? entry.publish(klass) : nullptr;
}

Throws<Class*> resolveClass(Thread& thread, const RuntimePool& from, uint32_t poolIndex) {
  return from.resolved[poolIndex].resolve<Class>(thread, from.space->arena(), [&]() -> Throws<Class*> {
    const std::string_view name = from.symbols().className(poolIndex);
    Class* klass = namesItself(from, name) ? from.holder : TRY(loadClass(thread, from.holder->loader, name));
    if (canAccessClass(from.holder, klass)) return klass;
    return throwNew(thread, "java/lang/IllegalAccessError", describeInaccessibleClass(from.holder, klass));
  });
}

Throws<Class*> resolveNew(Thread& thread, const RuntimePool& from, uint32_t poolIndex) {
  Class* klass = TRY(resolveClass(thread, from, poolIndex));
  if (klass->isAbstract() || klass->isInterface() || klass->isArray()) {
    return throwNew(thread, "java/lang/InstantiationError", klass->javaName());
  }
  if (klass->shape == Shape::Mirror)
    return throwNew(thread, "java/lang/IllegalAccessError", klass->javaName());
  TRY(initialize(thread, klass));
  return klass;
}

Field* peekField(const MethodBody& from, uint32_t bci) {
  const Use use(from, bci);
  Field* field = peekFieldOf(use);
  return field == nullptr ? nullptr : checkFieldUse(from.method, use.op, field).value_or(nullptr);
}

Throws<Field*> resolveField(Thread& thread, const MethodBody& from, uint32_t bci) {
  const Use use(from, bci);
  Field* field = TRY(use.entry().resolve<Field>(thread, use.from.space->arena(), [&]() -> Throws<Field*> {
    Class* referenced = TRY(resolveClass(thread, use.from, use.classIndex()));
    return linkOrThrow(thread, use.from.holder, [&] { return linkField(use.query(referenced)); });
  }));
  return linkOrThrow(thread, use.from.holder, [&] { return checkFieldUse(from.method, use.op, field); });
}

const CallLink* peekCall(const MethodBody& from, uint32_t bci) { return peekCallOf(Use(from, bci)); }

Throws<const CallLink*> resolveCall(Thread& thread, const MethodBody& from, uint32_t bci) {
  const Use use(from, bci);
  return use.callEntry().resolve<const CallLink>(thread, use.from.space->arena(),
                                                 [&] { return linkAnyCall(thread, use); });
}

const Slot* peekConstant(const RuntimePool& from, uint32_t poolIndex) {
  if (from.symbols().is(poolIndex, Tag::Class)) {
    const Class* klass = peekClass(from, poolIndex);
    return klass != nullptr ? asSlot(&klass->mirror) : nullptr;
  }
  ResolvedEntry& entry = from.resolved[poolIndex];
  if (const auto* slot = entry.get<const Slot>()) return slot;
  const std::optional<Slot> number = numberAt(from.symbols(), poolIndex);
  return number ? entry.publish(from.space->arena().create<Slot>(*number)) : nullptr;
}

Throws<const Slot*> resolveConstant(Thread& thread, const RuntimePool& from, uint32_t poolIndex) {
  if (const Slot* slot = peekConstant(from, poolIndex)) return slot;
  if (from.symbols().is(poolIndex, Tag::Class))
    return asSlot(&TRY(resolveClass(thread, from, poolIndex))->mirror);
  return from.resolved[poolIndex].resolve<const Slot>(
      thread, from.space->arena(), [&] { return computeConstant(thread, from, poolIndex); });
}

void resolveAhead(const Class& klass) {
  const RuntimePool& from = *klass.pool;
  for (uint32_t index = 1; index < from.symbols().size(); ++index) {
    if (from.symbols().is(index, Tag::Class) || numberAt(from.symbols(), index)) peekConstant(from, index);
  }
  for (const Method& method : klass.methods) {
    const classfile::Bytes code = method.info->code.bytes;
    for (uint32_t bci = 0; bci < code.size(); bci += classfile::checkedLength(code, bci)) {
      const auto op = static_cast<Op>(code[bci]);
      if (op < Op::GetStatic || op > Op::InvokeInterface) continue;
      if (const Use use(from, &code[bci]); op <= Op::PutField) {
        peekFieldOf(use);
      } else if (!mayCallStandIn(use)) {
        peekCallOf(use);
      }
    }
  }
}

}  // namespace jkiln
