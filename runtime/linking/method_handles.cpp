#include "runtime/linking/method_handles.h"

#include <mutex>

#include "runtime/linking/linking.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loading.h"

namespace jkiln {
namespace {

// Each change that compiled code had relied on costs a recompilation.
constexpr int32_t kMaxGuessesPerCallSite = 16;

constinit KnownField formField("java/lang/invoke/MethodHandle", "form", "Ljava/lang/invoke/LambdaForm;");
constinit KnownField entryField("java/lang/invoke/LambdaForm", "vmentry", "Ljava/lang/invoke/MemberName;");
constinit KnownField memberField("java/lang/invoke/MemberName", "vmtarget", "I");

constexpr std::string_view kCallSite = "java/lang/invoke/CallSite";
constinit KnownField targetField(kCallSite, "target", "Ljava/lang/invoke/MethodHandle;");
constinit KnownField assumptionField(kCallSite, "vmassumption", "I");
constinit KnownField guessesField(kCallSite, "vmchanges", "I");

std::mutex callSitesMutex;

Assumption* assumptionOf(Ref callSite) {
  return LowPointer<Assumption>::fromAddress(callSite->load<uint32_t>(assumptionField.offset()));
}

Method* targetOf(Ref memberName) {
  return LowPointer<Method>::fromAddress(memberName->load<uint32_t>(memberField.offset()));
}

}  // namespace

const MethodHandleOffsets& methodHandleOffsets() {
  static const MethodHandleOffsets kOffsets{
      .form = formField.offset(), .vmentry = entryField.offset(), .vmtarget = memberField.offset()};
  return kOffsets;
}

Method* methodOfHandle(Ref handle) {
  const Ref entry = handle->loadRef(formField.offset())->loadRef(entryField.offset());
  return entry ? targetOf(entry) : nullptr;
}

Method* methodHandleTarget(const Method* primitive, const Slot* arguments) {
  if (primitive->kind == MethodKind::InvokeBasic) {
    return arguments[0].object == nullptr ? nullptr : methodOfHandle(arguments[0].object);
  }
  Method* method = targetOf(arguments[primitive->argumentSlots - 1].object);
  if (primitive->kind == MethodKind::LinkToStatic) return method;
  if (arguments[0].object == nullptr) return nullptr;
  return primitive->kind == MethodKind::LinkToSpecial ? method
                                                      : selectMethod(arguments[0].object->klass(), method);
}

CallSiteTarget targetOfCallSite(Ref callSite) {
  const std::scoped_lock lock(callSitesMutex);
  Assumption* assumption = assumptionOf(callSite);
  const auto guesses = callSite->load<int32_t>(guessesField.offset());
  if (assumption == nullptr && guesses < kMaxGuessesPerCallSite) {
    // In the boot loader's arena, because compiled code may outlive the site.
    assumption = arenaOf(primitiveClass(classfile::Type::Void)).create<Assumption>();
    callSite->store<uint32_t>(assumptionField.offset(), LowPointer(assumption).address());
    callSite->store<int32_t>(guessesField.offset(), guesses + 1);
  }
  return {.handle = callSite->loadRef(targetField.offset()), .unchanged = assumption};
}

void setCallSiteTarget(Thread& thread, Handle callSite, Handle target) {
  // The target changes only while the site has no assumption but one that this thread has seen abandoned.
  Assumption* abandoned = nullptr;
  while (true) {
    {
      const std::scoped_lock lock(callSitesMutex);
      Assumption* current = assumptionOf(callSite.get());
      if (current == nullptr || current == abandoned) {
        callSite->storeRef(targetField.offset(), target.get(), std::memory_order_seq_cst);
        callSite->store<uint32_t>(assumptionField.offset(), 0);
        return;
      }
      abandoned = current;
    }
    abandoned->abandon(thread);
  }
}

}  // namespace jkiln
