// The sites of SwitchBootstraps.typeSwitch whose labels are all classes.
#include "runtime/core/bootstraps/dynamic_site.h"

namespace jkiln {

namespace {

using classfile::CodeWriter;
using classfile::Op;
using classfile::Type;

constexpr size_t kMostLabels = 1000;
constexpr uint32_t kTargetSlot = 0;
constexpr uint32_t kRestartSlot = 1;

void returnIndex(CodeWriter& code, int16_t index) {
  code.pushInt(index);
  code.returnValue(Type::Int);
}

// The first label from `restart` on of which the target is an instance; their number if there is none, and -1
// for null.
void writeSwitch(CodeWriter& code, const std::vector<Class*>& labels) {
  const auto count = static_cast<int16_t>(labels.size());
  code.load(Type::Int, kRestartSlot);
  code.pushInt(static_cast<int16_t>(count + 1));
  code.invoke(Op::InvokeStatic, {"java/util/Objects", "checkIndex", "(II)I"});
  code.add(Op::Pop);
  code.load(Type::Reference, kTargetSlot);
  const size_t ifPresent = code.branch(Op::IfNonNull);
  returnIndex(code, -1);
  code.land(ifPresent);
  for (int16_t index = 0; index < count; ++index) {
    code.load(Type::Reference, kTargetSlot);
    code.useClass(Op::InstanceOf, labels[index]->name);
    const size_t ifOther = code.branch(Op::IfEq);
    code.load(Type::Int, kRestartSlot);
    code.pushInt(index);
    const size_t ifPassed = code.branch(Op::IfICmpGt);
    returnIndex(code, index);
    code.land(ifOther);
    code.land(ifPassed);
  }
  returnIndex(code, count);
}

}  // namespace

Throws<const CallLink*> linkTypeSwitch(const DynamicSite& site) {
  const std::vector<Class*>& parameters = site.type.parameters;
  if (parameters.size() != 2 || parameters[0]->isPrimitive() || parameters[1]->type != Type::Int ||
      site.type.result->type != Type::Int || site.arguments.size() > kMostLabels)
    return nullptr;
  std::vector<Class*> labels;
  for (size_t index = 0; index < site.arguments.size(); ++index) {
    if (!site.has(index, classfile::Tag::Class)) return nullptr;
    labels.push_back(TRY(resolveClass(site.thread, site.from, site.arguments[index])));
  }
  classfile::ClassWriter writer = site.newClass("$$TypeSwitch");
  CodeWriter code(writer, 2);
  writeSwitch(code, labels);
  DynamicSite::addEntry(writer, "(Ljava/lang/Object;I)I", code);
  return site.linkTo(TRY(site.defineNestmate(writer)));
}

}  // namespace jkiln
