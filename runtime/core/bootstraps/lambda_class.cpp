#include <fmt/core.h>

#include "runtime/core/bootstraps/conversions.h"
#include "runtime/core/bootstraps/lambda.h"
#include "runtime/core/linking/linking_state.h"
#include "runtime/library/release.h"

namespace jkiln {

namespace {

using classfile::CodeWriter;
using classfile::Op;
using classfile::ReferenceKind;
using classfile::Type;

// Two for a new object, and room for a conversion.
constexpr uint32_t kSpareSlots = 4;

Op invocationOf(const Lambda& lambda) {
  if (lambda.kind == ReferenceKind::InvokeStatic) return Op::InvokeStatic;
  if (lambda.kind == ReferenceKind::NewInvokeSpecial) return Op::InvokeSpecial;
  return lambda.implementation.isOfInterface ? Op::InvokeInterface : Op::InvokeVirtual;
}

std::string suffixOfName() {
  return jdkRelease().numbersLambdas ? fmt::format("$$Lambda${}", ++the<Linking>().lambdaCount) : "$$Lambda";
}

class LambdaWriter {
 public:
  LambdaWriter(const DynamicSite& site, const Lambda& lambda)
      : site_(site), lambda_(lambda), captured_(site.type.parameters), class_(site.newClass(suffixOfName())) {
    const std::string_view descriptor = site.type.descriptor;
    constructorDescriptor_ =
        descriptor.substr(0, descriptor.size() - classfile::returnDescriptor(descriptor).size());
    constructorDescriptor_ += 'V';
  }

  classfile::ClassWriter write() && {
    for (const Class* interface : lambda_.interfaces) {
      class_.addInterface(interface->name);
    }
    for (size_t index = 0; index < captured_.size(); ++index) {
      class_.addField(classfile::kAccPrivate | classfile::kAccFinal, fieldName(index),
                      descriptorOf(captured_[index]));
    }
    addConstructor();
    for (const Signature& type : lambda_.methodTypes) {
      addForwarder(type, /*isBridge=*/&type != &lambda_.methodTypes.front());
    }
    if (lambda_.isSerializable) addWriteReplace();
    addEntry();
    return std::move(class_);
  }

 private:
  static std::string fieldName(size_t index) { return fmt::format("arg${}", index + 1); }

  void useCaptured(CodeWriter& code, Op op, size_t index) {
    code.useField(op, {class_.name(), fieldName(index), descriptorOf(captured_[index])});
  }

  void pushCaptured(CodeWriter& code, size_t index) {
    code.load(Type::Reference, 0);
    useCaptured(code, Op::GetField, index);
  }

  void addConstructor() {
    CodeWriter code(class_, kSpareSlots);
    code.load(Type::Reference, 0);
    code.invoke(Op::InvokeSpecial, {"java/lang/Object", "<init>", "()V"});
    uint32_t slot = 1;
    for (size_t index = 0; index < captured_.size(); ++index) {
      code.load(Type::Reference, 0);
      code.load(captured_[index]->type, slot);
      useCaptured(code, Op::PutField, index);
      slot += classfile::slotCount(captured_[index]->type);
    }
    code.returnValue(Type::Void);
    class_.addMethod(classfile::kAccPrivate, "<init>", constructorDescriptor_, code);
  }

  void addForwarder(const Signature& type, bool isBridge) {
    const Signature& target = lambda_.implementationType;
    CodeWriter code(class_, classfile::argumentSlots(lambda_.implementation.descriptor) + kSpareSlots);
    if (lambda_.kind == ReferenceKind::NewInvokeSpecial) {
      code.useClass(Op::New, lambda_.implementation.holder);
      code.add(Op::Dup);
    }
    for (size_t index = 0; index < captured_.size(); ++index) {
      pushCaptured(code, index);
    }
    uint32_t slot = 1;
    for (size_t index = 0; index < type.parameters.size(); ++index) {
      const Class* declared = type.parameters[index];
      const Class* dynamic = lambda_.dynamicType.parameters[index];
      const Class* wanted = target.parameters[captured_.size() + index];
      code.load(declared->type, slot);
      writeConversion(code, declared, dynamic);
      writeConversion(code, dynamic, wanted);
      slot += classfile::slotCount(declared->type);
    }
    code.invoke(invocationOf(lambda_), lambda_.implementation);
    if (type.result->type != Type::Void) writeConversion(code, target.result, type.result);
    code.returnValue(type.result->type);
    class_.addMethod(classfile::kAccPublic | (isBridge ? classfile::kAccBridge : 0), site_.name,
                     type.descriptor, code);
  }

  void addWriteReplace() {
    constexpr std::string_view kSerialized = "java/lang/invoke/SerializedLambda";
    constexpr uint32_t kMostSlots = 16;
    CodeWriter code(class_, kMostSlots);
    code.useClass(Op::New, kSerialized);
    code.add(Op::Dup);
    code.pushClass(site_.caller()->name);
    code.pushString(site_.type.result->name);
    code.pushString(site_.name);
    code.pushString(lambda_.methodTypes.front().descriptor);
    code.pushInt(std::to_underlying(lambda_.kind));
    code.pushString(lambda_.implementation.holder);
    code.pushString(lambda_.implementation.name);
    code.pushString(lambda_.implementation.descriptor);
    code.pushString(lambda_.dynamicType.descriptor);
    code.pushInt(static_cast<int16_t>(captured_.size()));
    code.useClass(Op::ANewArray, "java/lang/Object");
    for (size_t index = 0; index < captured_.size(); ++index) {
      code.add(Op::Dup);
      code.pushInt(static_cast<int16_t>(index));
      pushCaptured(code, index);
      if (captured_[index]->isPrimitive()) writeBoxing(code, captured_[index]->type);
      code.add(Op::AAStore);
    }
    code.invoke(Op::InvokeSpecial,
                {kSerialized, "<init>",
                 "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ILjava/lang/String;"
                 "Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V"});
    code.returnValue(Type::Reference);
    class_.addMethod(classfile::kAccPrivate | classfile::kAccFinal, "writeReplace", "()Ljava/lang/Object;",
                     code);
  }

  void addEntry() {
    CodeWriter code(class_, classfile::argumentSlots(constructorDescriptor_) + kSpareSlots);
    if (captured_.empty()) {
      code.load(Type::Reference, 0);
      code.returnValue(Type::Reference);
      return DynamicSite::addEntry(class_, "(Ljava/lang/Object;)Ljava/lang/Object;", code);
    }
    code.useClass(Op::New, class_.name());
    code.add(Op::Dup);
    uint32_t slot = 0;
    for (const Class* type : captured_) {
      code.load(type->type, slot);
      slot += classfile::slotCount(type->type);
    }
    code.invoke(Op::InvokeSpecial, {class_.name(), "<init>", constructorDescriptor_});
    code.returnValue(Type::Reference);
    DynamicSite::addEntry(class_, site_.type.descriptor, code);
  }

  const DynamicSite& site_;
  const Lambda& lambda_;
  const std::vector<Class*>& captured_;
  classfile::ClassWriter class_;
  std::string constructorDescriptor_;
};

}  // namespace

classfile::ClassWriter writeLambdaClass(const DynamicSite& site, const Lambda& lambda) {
  return LambdaWriter(site, lambda).write();
}

}  // namespace jkiln
