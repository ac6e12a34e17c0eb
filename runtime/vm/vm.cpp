#include "runtime/vm/vm.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "runtime/base/event_log.h"
#include "runtime/base/float_mode.h"
#include "runtime/base/os.h"
#include "runtime/base/signal_chain.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/stubs.h"
#include "runtime/core/image/preloading.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/heap/heap.h"
#include "runtime/jvmti/agent_loading.h"
#include "runtime/services/commands/agent_commands.h"
#include "runtime/services/commands/attach_listener.h"
#include "runtime/services/jni/checked_functions.h"
#include "runtime/services/jni/jni_support.h"
#include "runtime/services/jni/libraries.h"
#include "runtime/services/management/flags.h"
#include "runtime/services/natives/natives.h"
#include "runtime/services/recorder/recorder_commands.h"
#include "runtime/services/signals/signals.h"
#include "runtime/threads/stopping.h"
#include "runtime/threads/thread_life.h"
#include "runtime/vm/boot.h"
#include "runtime/vm/final_counts.h"
#include "runtime/vm/image_creation.h"
#include "runtime/vm/invocation_functions.h"

namespace jkiln {
namespace {

constinit const KnownMethod runShutdownHooks("java/lang/Shutdown", "shutdown", "()V");

// The standard output, as with HotSpot.
void reportBootFailure(std::string_view cause) {
  os::writeAll(STDOUT_FILENO, fmt::format("Error occurred during initialization of VM\n{}", cause));
}

[[noreturn]] void exitWithImage(std::string_view error) {
  if (!error.empty())
    os::writeAll(STDERR_FILENO, fmt::format("jkiln: error: no boot image was made: {}\n", error));
  std::_Exit(error.empty() ? EXIT_SUCCESS : EXIT_FAILURE);
}

Throws<bool> runBootSteps(Thread& thread) {
  if (vmOptions().loading.bootImage == ImageMode::Create) exitWithImage(TRY(createBootImage(thread)));
  if (vmOptions().printsGivenFlags) os::writeAll(STDOUT_FILENO, describeGivenFlags());
  if (vmOptions().printsFlags) os::writeAll(STDOUT_FILENO, describeFlags());
  if (!the<BootImage>().restoreObjects()) exitForWantOfMemory("the objects of the boot image");
  TRY(startLoading(thread));
  if (!TRY(bootLibrary(thread))) return false;
  TRY(the<BootImage>().endBoot(thread));
  // What agents do as they start is worth compiling, as a program is.
  if (tiers().compiler != nullptr) tiers().compiler->start(thread);
  jvmti::enterPhase(thread, jvmti::Phase::Live);
  TRY(prepareForAttaching(thread));
  the<Counters>().start();
  TRY(startManagementAgentIfWanted(thread));
  TRY(jfr::startRecordingsOfOptions(thread));
  return true;
}

void halt(Thread& thread, int32_t status) { the<Vm>().halt(thread, status); }

constexpr std::array kNatives = {native<halt>("java/lang/Shutdown", "halt0")};
const NativeTable table(kNatives);

}  // namespace

Vm::Vm(Ingredients ingredients, std::unique_ptr<Spaces> spaces)
    : settings_(std::move(ingredients.settings)),
      heap_(options_.heap, std::move(spaces), threads_),
      tiers_(std::move(ingredients.interpreter), std::move(ingredients.compiler),
             {.interpreterEntry = addressOf(jkilnInterpreterEntry),
              .enterReturned = addressOf(jkilnEnterReturned),
              .divertedReturn = addressOf(jkilnDivertedReturn),
              .integerRegisters = cpu::kIntegerRegisters}),
      code_(tiers_.compiler != nullptr ? tiers_.compiler->codeRange() : std::span<const uint8_t>(),
            collector_),
      jni_(threads_, collector_.roots(), invocationFunctions(), ingredients.hooks) {}

jint Vm::create(Ingredients ingredients, JavaVM** vm, JNIEnv** env) {
  const JavaFloatMode floatMode;
  if (ingredients.settings->options.loading.bootImage == ImageMode::Create && !claimImageAddresses())
    exitWithImage("its addresses are taken");
  const HeapOptions& heapOptions = ingredients.settings->options.heap;
  std::unique_ptr<Spaces> spaces = Heap::reserve(heapOptions);
  if (spaces == nullptr) {
    reportBootFailure(
        fmt::format("Could not reserve enough space for {}KB object heap\n", heapOptions.maxBytes / kKiB));
    return JNI_ERR;
  }
  Vm& self = *new Vm(std::move(ingredients), std::move(spaces));
  if (const std::string error = self.prepare(); !error.empty()) {
    reportBootFailure(error + "\n");
    return JNI_ERR;
  }
  *env = environmentOf(self.boot());
  *vm = running = &self.jni_.javaVm;
  return JNI_OK;
}

std::string Vm::prepare() {
  if (std::string error = logs_.start(options_.log); !error.empty()) return error;
  if (options_.diagnostics.checksJni) checkJniCalls();
  if (!heap_.start())
    return fmt::format("Could not commit enough memory for the initial heap: {}", std::strerror(errno));
  if (std::string error = openJavaLibrary(options_.javaHome); !error.empty()) return error;

  answerSignalsOfUsers();
  {
    SignalClaims claims;
    handleFaults(claims);
    sampler_.prepare(claims);
  }
  if (tiers_.compiler != nullptr || Event::enabled(EventKind::Sampled)) sampler_.enable();
  return jvmti::loadAgents();
}

Thread& Vm::boot() {
  Thread* thread = attachThread();
  if (thread == nullptr) exitForWantOfMemory("the stacks of the first thread");
  const JavaScope scope(*thread);
  const Throws<bool> booted = runBootSteps(*thread);
  if (booted.threw()) reportBootFailure(describeWithBacktrace(takeException(*thread)));
  // Threads of the library are running by now, so the process cannot go on without its VM.
  if (!booted.value()) std::exit(EXIT_FAILURE);

  return *thread;
}

// Stops the compiler, and every other thread for good.
void Vm::stopRunning(Thread& thread) {
  if (StoppedWorld::isHeldBy(thread)) return;  // An exit handler halts.
  jvmti::endAgents(thread);
  removeAttachSocket();
  counters_.stop();
  if (tiers_.compiler != nullptr) tiers_.compiler->stop(thread);
  lastStop_ = std::make_unique<StoppedWorld>(thread, "Exit");
  logFinalCounts(*lastStop_);
  logs_.stop();
  threads_.isStoppedForGood = true;
  running = nullptr;
}

void Vm::destroy(Thread& thread) {
  thread.exception = nullptr;
  waitForOtherNonDaemonThreads(thread);
  if (call(thread, runShutdownHooks).threw()) takeException(thread);
  stopRunning(thread);
}

void Vm::halt(Thread& thread, int32_t status) {
  stopRunning(thread);
  // The exit handlers of native libraries run now, and may call JNI. The VM and LLVM register none, so
  // nothing is pulled from under a compilation that is still running.
  thread.enterNative();
  if (jni_.hooks.exit != nullptr) jni_.hooks.exit(status);
  std::exit(status);
}

}  // namespace jkiln
