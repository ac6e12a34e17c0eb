#include "runtime/core/bootstraps/known_bootstraps.h"

#include <algorithm>

#include "runtime/base/settings.h"
#include "runtime/code/hooks.h"
#include "runtime/core/bootstraps/dynamic_site.h"
#include "runtime/core/execution/stack_limits.h"
#include "runtime/core/loading/known_loading.h"
#include "runtime/model/loader.h"

namespace jkiln {

namespace {

struct KnownBootstrap {
  std::string_view holder;
  std::string_view name;
  Throws<const CallLink*> (*link)(const DynamicSite& site);
};

constexpr KnownBootstrap kKnownBootstraps[] = {
    {"java/lang/invoke/LambdaMetafactory", "metafactory", linkLambda},
    {"java/lang/invoke/LambdaMetafactory", "altMetafactory", linkLambdaWithFlags},
    {"java/lang/invoke/StringConcatFactory", "makeConcatWithConstants", linkConcatenation},
    {"java/lang/runtime/ObjectMethods", "bootstrap", linkRecordMethod},
    {"java/lang/runtime/SwitchBootstraps", "typeSwitch", linkTypeSwitch},
};

constinit const KnownClass lambdaSpinner("java/lang/invoke/InnerClassLambdaMetafactory");

bool mayLinkFor(const Class* caller) {
  return vmOptions().loading.linksKnownBootstraps && !caller->isHidden && !caller->isMagicAccessor;
}

// Agents instrument lambdas by changing the class that spins them, perhaps as it is loaded.
Throws<bool> isSpinnerAsShipped(Thread& thread) {
  const Class* spinner = hooksFor(Hook::ClassFiles) != nullptr ? TRY(loadKnown(thread, lambdaSpinner))
                                                               : lambdaSpinner.ifLoaded();
  return spinner == nullptr || isAsShipped(*spinner);
}

}  // namespace

bool isAsShipped(const Class& klass) {
  const bool isPatched =
      std::ranges::count(vmOptions().loading.patchedModules, "java.base", &PatchedModule::module) != 0;
  return !isPatched && klass.pool->fingerprint == klass.fingerprint && !klass.pool->isTransformed;
}

Throws<const CallLink*> linkKnownCallSite(Thread& thread, const RuntimePool& from, uint32_t poolIndex) {
  if (!mayLinkFor(from.holder)) return nullptr;
  const classfile::ConstantPool& pool = from.symbols();
  const classfile::DynamicRef site = pool.dynamicRef(poolIndex);
  const classfile::BootstrapMethod& specifier = from.file->bootstrapMethods[site.bootstrapIndex];
  const auto [kind, memberIndex] = pool.methodHandle(specifier.methodHandleIndex);
  if (kind != classfile::ReferenceKind::InvokeStatic || !pool.is(memberIndex, classfile::Tag::Methodref))
    return nullptr;
  const classfile::MemberRef member = pool.memberRef(memberIndex);
  const auto* known = std::ranges::find_if(kKnownBootstraps, [&](const KnownBootstrap& row) {
    return row.name == member.name && row.holder == member.className;
  });
  if (known == std::end(kKnownBootstraps)) return nullptr;

  TRY(checkStackRoom(thread));
  const Class* holder = TRY(resolveClass(thread, from, member.classIndex));
  if (!isAsShipped(*holder) || holder->findMethod(member.name, member.descriptor) == nullptr ||
      !TRY(isSpinnerAsShipped(thread)))
    return nullptr;
  TRY(resolveSignature(thread, from.holder, member.descriptor));
  Signature type = TRY(resolveSignature(thread, from.holder, site.descriptor));
  return known->link({thread, from, site.name, std::move(type), specifier.arguments});
}

}  // namespace jkiln
