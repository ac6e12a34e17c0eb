#include "runtime/vm/boot.h"

#include <unistd.h>

#include <bit>
#include <initializer_list>

#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/core/objects/out_of_memory.h"
#include "runtime/jvmti/agent_loading.h"
#include "runtime/services/signals/signals.h"

namespace jkiln {
namespace {

constexpr std::string_view kSystem = "java/lang/System";
constexpr std::string_view kConstants = "jdk/internal/misc/UnsafeConstants";

constinit const KnownMethod initProperties(kSystem, "initPhase1", "()V");
constinit const KnownMethod initModules(kSystem, "initPhase2", "(ZZ)I");
constinit const KnownMethod initSystemLoader(kSystem, "initPhase3", "()V");

Throws<> initializeAll(Thread& thread, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    TRY(initializeKnown(thread, KnownClass(name)));
  }
  return {};
}

// The class's initializer stores zeros, which the VM is to overwrite.
Throws<> describeMachine(Thread& thread) {
  const Handle statics = TRY(initializeKnown(thread, KnownClass(kConstants)))->mirrorHandle();
  statics->store<int32_t>(KnownField(kConstants, "ADDRESS_SIZE0", "I").offset(), sizeof(void*));
  statics->store<int32_t>(KnownField(kConstants, "PAGE_SIZE", "I").offset(), getpagesize());
  statics->store<bool>(KnownField(kConstants, "BIG_ENDIAN", "Z").offset(),
                       std::endian::native == std::endian::big);
  statics->store<bool>(KnownField(kConstants, "UNALIGNED_ACCESS", "Z").offset(), true);
  return {};
}

}  // namespace

Throws<bool> bootLibrary(Thread& thread) {
  TRY(initializeAll(thread, {"java/lang/String", kSystem, "java/lang/Class"}));
  TRY(createMainThreadObject(thread));
  TRY(initializeAll(thread, {"java/lang/Module"}));
  TRY(describeMachine(thread));
  TRY(initializeAll(thread, {"java/lang/reflect/Method", "java/lang/ref/Finalizer"}));
  TRY(call(thread, initProperties));
  jvmti::enterPhase(thread, jvmti::Phase::EarlyStart);

  // These are thrown where there may be no stack or heap left to initialize them.
  TRY(initializeAll(thread, {"java/lang/OutOfMemoryError", "java/lang/StackOverflowError",
                             "java/lang/NullPointerException", "java/lang/IllegalMonitorStateException"}));
  TRY(the<OutOfMemoryErrors>().prepare(thread));
  TRY(startSignalDispatcher(thread));

  // Their initializers depend on each other, and could deadlock if two threads were the first to use them.
  TRY(initializeAll(thread, {"java/lang/invoke/MethodHandle", "java/lang/invoke/MemberName",
                             "java/lang/invoke/MethodHandleNatives"}));
  // The compiler needs its layout for a VarHandle too, which may be used before any form exists.
  TRY(loadKnown(thread, KnownClass("java/lang/invoke/LambdaForm")));
  if (TRY(call(thread, initModules, /*printToStderr=*/false, /*printStackTrace=*/false)).asInt() != 0)
    return false;
  the<Loading>().areModulesUp = true;
  jvmti::enterPhase(thread, jvmti::Phase::Start);
  TRY(call(thread, initSystemLoader));
  return true;
}

}  // namespace jkiln
