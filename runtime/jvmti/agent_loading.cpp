#include "runtime/jvmti/agent_loading.h"

#include <dlfcn.h>

#include "runtime/base/float_mode.h"
#include "runtime/base/settings.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/strings.h"
#include "runtime/jvmti/delivery.h"
#include "runtime/jvmti/watching.h"
#include "runtime/library/release.h"
#include "runtime/services/jni/jni_state.h"
#include "runtime/services/management/management.h"

namespace jkiln::jvmti {
namespace {

constinit const KnownMethod loadModule("jdk/internal/module/Modules", "loadModule",
                                       "(Ljava/lang/String;)Ljava/lang/Module;");

// By its name, it is looked for among the JDK's libraries, and then where the system looks.
std::expected<void*, std::string> open(const AgentOption& agent) {
  const bool isPath = agent.form == AgentOption::Form::Path;
  const std::string file = isPath ? agent.library : "lib" + agent.library + ".so";
  void* library = isPath ? nullptr : dlopen((vmOptions().javaHome + "/lib/" + file).c_str(), RTLD_LAZY);
  if (library == nullptr) library = dlopen(file.c_str(), RTLD_LAZY);
  if (library != nullptr) return library;
  return std::unexpected(fmt::format("Could not find agent library {} {}, with error: {}", agent.library,
                                     isPath ? "in absolute path" : "on the library path", dlerror()));
}

// What its entry point returns.
std::expected<jint, std::string> start(const AgentOption& agent, const char* entryName) {
  const JavaFloatMode floatMode;
  const std::expected<void*, std::string> library = open(agent);
  if (!library) return std::unexpected(library.error());
  void* entry = dlsym(*library, entryName);
  if (entry == nullptr)
    return std::unexpected(
        fmt::format("Could not find {} function in the agent library: {}", entryName, agent.library));
  // An agent may keep the text, and write to it.
  char* options = agent.options ? strdup(agent.options->c_str()) : nullptr;
  const jint outcome =
      reinterpret_cast<jint (*)(JavaVM*, char*, void*)>(entry)(&the<Jni>().javaVm, options, nullptr);
  if (outcome == JNI_OK) agents().addLibrary(*library);
  return outcome;
}

Throws<int32_t> loadLate(Thread& thread, const AgentOption& agent) {
  constexpr std::string_view kError = "java/lang/UnsupportedOperationException";
  if (!vmOptions().allowsLateAgents.value_or(true)) {
    return throwNew(
        thread, kError,
        "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.");
  }
  // The library gives the warning for a Java agent.
  if (agent.library == "instrument") {
    const Local module(thread, TRY(newString(thread, "java.instrument")));
    TRY(call(thread, loadModule, module));
  } else if (jdkRelease().warnsOfLateAgents && !vmOptions().allowsLateAgents) {
    os::writeAll(
        STDERR_FILENO,
        fmt::format("WARNING: A JVM TI agent has been loaded dynamically ({})\n"
                    "WARNING: If a serviceability tool is in use, please run with "
                    "-XX:+EnableDynamicAgentLoading to hide this warning\n"
                    "WARNING: Dynamic loading of agents will be disallowed by default in a future release\n",
                    agent.library));
  }
  thread.jni->locals.beginCall();
  const std::expected<jint, std::string> outcome = [&] {
    const NativeScope scope(thread);
    return start(agent, "Agent_OnAttach");
  }();
  thread.jni->locals.endCall();
  thread.exception = nullptr;
  if (!outcome) return throwNew(thread, kError, outcome.error());
  return *outcome;
}

}  // namespace

jint newEnvironment(void** result, jint version) {
  const int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
  const int minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;
  const bool isKnown = major == 1 ? minor <= 2 : major >= 9 && major <= jdkRelease().number;
  if (!isKnown) return JNI_EVERSION;
  if (agents().phase != Phase::OnLoad && (Thread::current() == nullptr || agents().phase == Phase::Dead))
    return JNI_EDETACHED;
  *result = static_cast<jvmtiEnv*>(&agents().addEnvironment());
  return JNI_OK;
}

std::string loadAgents() {
  the<Management>().loadAgent = loadLate;
  for (const AgentOption& agent : vmOptions().agents) {
    const std::expected<jint, std::string> outcome = start(agent, "Agent_OnLoad");
    if (!outcome) return outcome.error();
    if (*outcome != JNI_OK) return "agent library failed to init: " + agent.library;
  }
  agents().phase = Phase::Primordial;
  return "";
}

void enterPhase(Thread& thread, Phase phase) {
  agents().phase = phase;
  if (vmOptions().agents.empty()) return;
  agents().rearm();
  if (phase != Phase::Live) {
    post(
        thread, JVMTI_EVENT_VM_START,
        [&](const Delivery& to) {
          if (to.environment().has(Capability::EarlyVmstart) == (phase == Phase::EarlyStart))
            to.send<jvmtiEventVMStart>();
        },
        Phase::Start);
    return;
  }
  post(thread, JVMTI_EVENT_VM_INIT, [](const Delivery& to) { to.sendOfThread<jvmtiEventVMInit>(); });
  reviewAllThreads(StoppedWorld(thread));
  if (Hooks* hooks = hooksFor(Hook::Threads)) hooks->threadStarted(thread);
}

void endAgents(Thread& thread) {
  if (agents().isEnding.exchange(true)) return;
  if (hooksFor(Hook::Threads) != nullptr) {
    {
      const NativeScope scope(thread);
      agents().postWhatWaits();
    }
    post(thread, JVMTI_EVENT_VM_DEATH, [](const Delivery& to) { to.send<jvmtiEventVMDeath>(); });
  }
  agents().phase = Phase::Dead;
  const NativeScope scope(thread);
  for (void* library : agents().loadedLibraries()) {
    if (void* unload = dlsym(library, "Agent_OnUnload"))
      reinterpret_cast<void (*)(JavaVM*)>(unload)(&the<Jni>().javaVm);
  }
}

JKILN_EXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad() {
  return static_cast<jboolean>(!vmOptions().allowsLateAgents);
}

}  // namespace jkiln::jvmti
