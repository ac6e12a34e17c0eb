// An agent that prints how it is loaded, and the events of the VM's life.
#include <jvmti.h>

#include <cstdio>
#include <string>
#include <string_view>

namespace {

void say(const std::string& line) {
  std::puts(("spy: " + line).c_str());
  std::fflush(stdout);
}

jint start(JavaVM* vm, const std::string& how, const char* options) {
  say(how + " with " + (options != nullptr ? options : "no options"));
  jvmtiEnv* jvmti = nullptr;
  if (options != nullptr && std::string_view(options) == "fail") return JNI_ERR;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;

  jvmtiEventCallbacks callbacks{};
  callbacks.VMStart = [](jvmtiEnv*, JNIEnv*) { say("VMStart"); };
  callbacks.VMInit = [](jvmtiEnv*, JNIEnv*, jthread) { say("VMInit"); };
  callbacks.VMDeath = [](jvmtiEnv*, JNIEnv*) { say("VMDeath"); };
  callbacks.DataDumpRequest = [](jvmtiEnv*) { say("DataDumpRequest"); };
  callbacks.ResourceExhausted = [](jvmtiEnv*, JNIEnv*, jint flags, const void*, const char* description) {
    say("ResourceExhausted " + std::to_string(flags) + " " + description);
  };
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  for (const jvmtiEvent event : {JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH,
                                 JVMTI_EVENT_DATA_DUMP_REQUEST, JVMTI_EVENT_RESOURCE_EXHAUSTED}) {
    if (jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr) != JVMTI_ERROR_NONE) return JNI_ERR;
  }
  return JNI_OK;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): as the specification has them.
JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  return start(vm, "loaded", options);
}
JNIEXPORT jint Agent_OnAttach(JavaVM* vm, char* options, void* /*reserved*/) {
  return start(vm, "attached", options);
}
JNIEXPORT void Agent_OnUnload(JavaVM* /*vm*/) { say("unloaded"); }

extern "C" JNIEXPORT jint Java_Host_answerOfAgent(JNIEnv* /*env*/, jclass /*host*/) { return 42; }
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
