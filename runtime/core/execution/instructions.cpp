#include "runtime/core/execution/instructions.h"

#include "classfile/instruction.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/loading/loading.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {
constinit const KnownMethod finalizerRegister("java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V");
}

Throws<Class*> linkClassOperand(Thread& thread, const MethodBody& from, uint32_t bci) {
  using classfile::Op;
  const classfile::Instruction instruction = classfile::decode(from.code.bytes, bci);
  if (instruction.op == Op::New) return resolveNew(thread, from.pool, instruction.index);
  if (instruction.op == Op::NewArray) return primitiveArrayClass(classfile::newArrayType(instruction.value));
  Class* named = TRY(resolveClass(thread, from.pool, instruction.index));
  if (instruction.op == Op::ANewArray) return arrayClassOf(thread, named);
  return named;
}

Throws<Field*> linkField(Thread& thread, const MethodBody& from, uint32_t bci) {
  Field* field = TRY(resolveField(thread, from, bci));
  if (field->isStatic()) TRY(initialize(thread, field->holder));
  return field;
}

Throws<const CallLink*> linkCall(Thread& thread, const MethodBody& from, uint32_t bci) {
  const CallLink* link = TRY(resolveCall(thread, from, bci));
  if (link->method->isStatic()) TRY(initialize(thread, link->method->holder));
  return link;
}

Throws<> registerFinalizer(Thread& thread, Ref object) {
  const Local finalizable(thread, object);
  TRY(call(thread, finalizerRegister, finalizable));
  return {};
}

}  // namespace jkiln
