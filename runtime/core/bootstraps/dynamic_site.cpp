#include "runtime/core/bootstraps/dynamic_site.h"

#include <fmt/core.h>

#include "runtime/core/linking/dynamic_linking.h"
#include "runtime/core/linking/lookup.h"
#include "runtime/core/loading/defining.h"
#include "runtime/core/loading/mirrors.h"
#include "runtime/library/release.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {

namespace {

Throws<Class*> define(Thread& thread, classfile::ClassWriter& writer, Definition definition) {
  const std::optional<std::string> bytes = writer.finish();
  if (!bytes) return nullptr;
  definition.name = writer.name();
  definition.bytes = classfile::asBytes(*bytes);
  definition.copyBytes = definition.isHidden = definition.isWrittenByVm = true;
  Class* klass = TRY(defineClass(thread, definition));
  const Local mirror(thread, klass->mirror);
  TRY(initialize(thread, klass));
  return klass;
}

}  // namespace

Throws<Signature> resolveSignature(Thread& thread, Class* from, std::string_view descriptor) {
  Signature signature{.descriptor = descriptor};
  for (const std::string_view parameter : classfile::Parameters(descriptor)) {
    signature.parameters.push_back(TRY(resolveType(thread, from, parameter)));
  }
  signature.result = TRY(resolveType(thread, from, classfile::returnDescriptor(descriptor)));
  return signature;
}

classfile::ClassWriter newSyntheticClass(std::string name) {
  constexpr uint16_t kFlags = classfile::kAccFinal | classfile::kAccSuper | classfile::kAccSynthetic;
  return {jdkRelease().classFileVersion(), kFlags, std::move(name)};
}

std::string descriptorOf(const Class* klass) {
  if (klass->isPrimitive()) return {classfile::descriptorChar(klass->type)};
  return klass->isArray() ? std::string(klass->name) : fmt::format("L{};", klass->name);
}

classfile::ClassWriter DynamicSite::newClass(std::string_view suffix) const {
  return newSyntheticClass(std::string(caller()->name).append(suffix));
}

void DynamicSite::addEntry(classfile::ClassWriter& writer, std::string_view descriptor,
                           const classfile::CodeWriter& code) {
  writer.addMethod(classfile::kAccStatic | classfile::kAccSynthetic, "<site>", descriptor, code);
}

Throws<Class*> DynamicSite::defineNestmate(classfile::ClassWriter& writer) const {
  // The site may name that class, for which the new one would take itself.
  if (findLoadedClass(caller()->loader, writer.name()) != nullptr) return nullptr;
  Class* host = TRY(nestHostOf(thread, caller()));
  const Local domain(thread, protectionDomainOf(caller()));
  return define(thread, writer,
                {.loader = caller()->loader,
                 .source = host->javaName(),
                 .protectionDomain = domain,
                 .isStrong = true,
                 .nestHost = host});
}

Throws<Class*> DynamicSite::defineInLibrary(classfile::ClassWriter& writer) const {
  return define(thread, writer,
                {.loader = bootLoader(), .source = caller()->javaName(), .isStrong = !from.mayBeFreed()});
}

const CallLink* DynamicSite::linkTo(Class* klass, Ref appendix) const {
  if (klass == nullptr) return nullptr;
  return linkToInvoker(from, &klass->methods.back(), appendix, /*hasReceiver=*/false);
}

}  // namespace jkiln
