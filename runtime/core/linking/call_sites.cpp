#include "runtime/core/linking/call_sites.h"

#include "runtime/code/invalidation.h"
#include "runtime/core/linking/linking_state.h"
#include "runtime/library/known.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

// Each change that compiled code had relied on costs a recompilation.
constexpr int32_t kMaxGuessesPerCallSite = 16;

constexpr std::string_view kCallSite = "java/lang/invoke/CallSite";
constinit const KnownField targetField(kCallSite, "target", "Ljava/lang/invoke/MethodHandle;");
constinit const KnownField assumptionField(kCallSite, "vmassumption", "I");
constinit const KnownField guessesField(kCallSite, "vmchanges", "I");

Assumption* assumptionOf(Ref callSite) {
  return LowPointer<Assumption>::fromAddress(callSite->load<uint32_t>(assumptionField.offset()));
}

}  // namespace

CallSiteTarget targetOfCallSite(Ref callSite) {
  const MutexLock lock(the<Linking>().callSitesMutex);
  Assumption* assumption = assumptionOf(callSite);
  const auto guesses = callSite->load<int32_t>(guessesField.offset());
  if (assumption == nullptr && guesses < kMaxGuessesPerCallSite) {
    // In the boot loader's arena, because compiled code may outlive the site.
    assumption = bootLoader()->arena().create<Assumption>();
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
      const MutexLock lock(the<Linking>().callSitesMutex);
      Assumption* current = assumptionOf(callSite.get());
      if (current == nullptr || current == abandoned) {
        callSite->storeRef(targetField.offset(), target.get(), std::memory_order_seq_cst);
        callSite->store<uint32_t>(assumptionField.offset(), 0);
        return;
      }
      abandoned = current;
    }
    abandon(thread, *abandoned);
  }
}

}  // namespace jkiln
