#include "runtime/vm.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "runtime/execution/calls.h"
#include "runtime/execution/exceptions.h"
#include "runtime/execution/final_counts.h"
#include "runtime/execution/sampling.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/boot.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/jni/environment.h"
#include "runtime/jdk/libraries.h"
#include "runtime/jdk/management/attach_listener.h"
#include "runtime/jdk/management/diagnostic_commands.h"
#include "runtime/jdk/management/flags.h"
#include "runtime/jdk/signals.h"
#include "runtime/jdk/throwables.h"
#include "runtime/loading/loading.h"
#include "runtime/support/event_log.h"
#include "runtime/support/os.h"
#include "runtime/support/signal_chain.h"
#include "runtime/threads/float_mode.h"
#include "runtime/threads/threads.h"

namespace jkiln {
namespace {

enum class Phase : uint8_t { Booting, Running, ShutDown };

constinit KnownMethod runShutdownHooks("java/lang/Shutdown", "shutdown", "()V");

const Options* settings = nullptr;
StartTime startTime;
EmbedderHooks hooks;
std::atomic<Phase> phase = Phase::Booting;

// The standard output, as with HotSpot.
void reportBootFailure(std::string_view cause) {
  os::writeAll(STDOUT_FILENO, fmt::format("Error occurred during initialization of VM\n{}", cause));
}

void installSignalHandlers(const Options& options, bool samples) {
  answerSignalsOfUsers(options.threads);
  SignalClaims claims;
  handleFaults(claims, options.crash);
  if (samples) enableSampling(claims);
}

Throws<bool> boot(Thread& thread) {
  if (settings->printsGivenFlags) os::writeAll(STDOUT_FILENO, describeGivenFlags());
  if (settings->printsFlags) os::writeAll(STDOUT_FILENO, describeFlags());
  TRY(startLoading(thread, *settings));
  if (!TRY(bootLibrary(thread))) return false;
  TRY(prepareForAttaching(thread));
  TRY(startManagementAgentIfWanted(thread));
  return true;
}

// Stops the compiler, and every other thread for good.
void stopRunning(Thread& thread) {
  removeAttachSocket();
  if (tiers().compiler != nullptr) tiers().compiler->stop(thread);
  [[clang::no_destroy]] static std::optional<StoppedWorld> world;
  logFinalCounts(world.emplace(thread));
  phase = Phase::ShutDown;
}

}  // namespace

jint createVm(const Options& options, Tiers tiers, JavaVM** vm, JNIEnv** env) {
  const JavaFloatMode floatMode;
  settings = &options;
  startTime = {.wallClockMillis = os::wallClockMillis(), .monotonicNanos = os::monotonicNanos()};
  std::string error = startHeap(options.heap);
  if (error.empty()) error = openJavaLibrary(options.javaHome);
  if (!error.empty()) {
    reportBootFailure(error + "\n");
    return JNI_ERR;
  }

  startExecution(tiers, options.compiler.stressDeopt);
  installSignalHandlers(options, tiers.compiler != nullptr || Event::enabled(EventKind::Sampled));
  Thread& thread = startThreads(options.threads);
  const Throws<bool> booted = boot(thread);
  if (booted.threw()) reportBootFailure(describeWithBacktrace(takeException(thread)));
  // Threads of the library are running by now, so the process cannot go on without its VM.
  if (!booted.value()) std::exit(EXIT_FAILURE);

  if (tiers.compiler != nullptr) tiers.compiler->start(thread);
  phase = Phase::Running;
  thread.enterNative();
  *vm = invocationInterface();
  *env = environmentOf(thread);
  return JNI_OK;
}

JavaVM* createdVm() { return phase == Phase::Running ? invocationInterface() : nullptr; }
bool hasShutDown() { return phase == Phase::ShutDown; }
const Options& vmOptions() { return *settings; }
const StartTime& vmStartTime() { return startTime; }
EmbedderHooks& embedderHooks() { return hooks; }

void destroyVm(Thread& thread) {
  thread.exception = nullptr;
  waitForOtherNonDaemonThreads(thread);
  if (call(thread, runShutdownHooks).threw()) takeException(thread);
  stopRunning(thread);
}

void haltVm(Thread& thread, int32_t status) {
  stopRunning(thread);
  // The exit handlers of native libraries run now, and may call JNI. The VM and LLVM register none, so
  // nothing is pulled from under a compilation that is still running.
  thread.enterNative();
  if (hooks.exit != nullptr) hooks.exit(status);
  std::exit(status);
}

}  // namespace jkiln
