// The native half of Meddler.java: what a debugger would do to a running program.
#include <jvmti.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <utility>

namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a native method has no other way to them.
jvmtiEnv* jvmti = nullptr;
std::atomic<jlong> stopCount = 0;
thread_local int stepsLeft = 0;
thread_local std::pair<jmethodID, jlocation> lastStep;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void require(jvmtiError error, std::source_location place = std::source_location::current()) {
  if (error == JVMTI_ERROR_NONE) return;
  std::fprintf(stderr, "meddler: error %d in line %u\n", error, place.line());
  std::abort();
}

// Reading a reference rebuilds the objects that compiled code has removed.
void readLocals(JNIEnv* env, jthread thread, jint depth) {
  constexpr jint kSlots = 12;
  for (jint slot = 0; slot < kSlots; ++slot) {
    jobject object = nullptr;
    jint number = 0;
    if (jvmti->GetLocalObject(thread, depth, slot, &object) == JVMTI_ERROR_NONE) env->DeleteLocalRef(object);
    if (jvmti->GetLocalInt(thread, depth, slot, &number) == JVMTI_ERROR_NONE && depth == 1)
      require(jvmti->SetLocalInt(thread, depth, slot, number));
  }
}

// Now and then it looks at the frames, and takes some steps.
void onBreakpoint(jvmtiEnv* /*own*/, JNIEnv* env, jthread thread, jmethodID /*method*/,
                  jlocation /*location*/) {
  constexpr jlong kPeriod = 16;
  if (++stopCount % kPeriod != 0) return;
  for (const jint depth : {0, 1, 2}) {
    readLocals(env, thread, depth);
  }
  constexpr int kSteps = 24;
  stepsLeft = kSteps;
  lastStep = {};
  require(jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_SINGLE_STEP, thread));
}

// No instruction of these programs leads to itself.
void onStep(jvmtiEnv* /*own*/, JNIEnv* /*env*/, jthread thread, jmethodID method, jlocation location) {
  const std::pair step(method, location);
  require(std::exchange(lastStep, step) != step ? JVMTI_ERROR_NONE : JVMTI_ERROR_DUPLICATE);
  if (--stepsLeft == 0)
    require(jvmti->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_SINGLE_STEP, thread));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): as the specifications have them.
JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char* /*options*/, void* /*reserved*/) {
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_breakpoint_events = capabilities.can_generate_single_step_events = 1;
  capabilities.can_access_local_variables = capabilities.can_suspend = 1;
  require(jvmti->AddCapabilities(&capabilities));
  jvmtiEventCallbacks callbacks{};
  callbacks.Breakpoint = onBreakpoint;
  callbacks.SingleStep = onStep;
  require(jvmti->SetEventCallbacks(&callbacks, sizeof callbacks));
  require(jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, nullptr));
  return JNI_OK;
}

// The same two numbers mean the same place. False if the class has no code there.
extern "C" JNIEXPORT jboolean Java_Meddler_changeBreakpoint(JNIEnv* /*env*/, jclass /*meddler*/, jclass klass,
                                                            jint methodChoice, jint placeChoice,
                                                            jboolean sets) {
  jint count = 0;
  jmethodID* methods = nullptr;
  if (jvmti->GetClassMethods(klass, &count, &methods) != JVMTI_ERROR_NONE) return JNI_FALSE;
  jmethodID method = methods[methodChoice % count];
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(methods));
  jlocation first = 0;
  jlocation last = 0;
  require(jvmti->GetMethodLocation(method, &first, &last));
  for (jlocation place = last < 0 ? -1 : placeChoice % (last + 1); place >= 0; --place) {
    const jvmtiError error =
        sets != JNI_FALSE ? jvmti->SetBreakpoint(method, place) : jvmti->ClearBreakpoint(method, place);
    if (error == JVMTI_ERROR_INVALID_LOCATION) continue;
    require(error);
    return JNI_TRUE;
  }
  return JNI_FALSE;
}

extern "C" JNIEXPORT void Java_Meddler_inspect(JNIEnv* env, jclass /*meddler*/, jthread thread) {
  if (jvmti->SuspendThread(thread) != JVMTI_ERROR_NONE) return;
  for (const jint depth : {0, 2}) {
    readLocals(env, thread, depth);
  }
  jvmti->ResumeThread(thread);
}

extern "C" JNIEXPORT jlong Java_Meddler_stopCount(JNIEnv* /*env*/, jclass /*meddler*/) { return stopCount; }
// NOLINTEND(readability-identifier-naming)
