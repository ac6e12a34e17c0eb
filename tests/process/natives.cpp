// The native half of Guest.java. Loading it has the side effects that some libraries have.

#include <jni.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr size_t kPageBytes = 65536;

char* guardedPage = nullptr;
JavaVM* vm = nullptr;
JNIEnv* exitingEnv = nullptr;

void onFault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  constexpr int kNotOurFault = 9;
  if (info->si_addr != guardedPage) _exit(kNotOurFault);
  mprotect(guardedPage, kPageBytes, PROT_READ | PROT_WRITE);
}

[[gnu::constructor]] void onLoad() {
  if (std::getenv("GUEST_ROUNDS_UP") != nullptr) std::fesetround(FE_UPWARD);
  if (std::getenv("GUEST_HANDLES_FAULTS") == nullptr) return;
  guardedPage = static_cast<char*>(mmap(nullptr, kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  struct sigaction action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
}

void* runAttached(void* task) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  std::fesetround(FE_UPWARD);
  JNIEnv* env = nullptr;
  vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr);
  auto* runnable = static_cast<jobject>(task);
  env->CallVoidMethod(runnable, env->GetMethodID(env->GetObjectClass(runnable), "run", "()V"));
  vm->DetachCurrentThread();

  sigset_t after;
  pthread_sigmask(SIG_SETMASK, nullptr, &after);
  const bool isAsItWas = sigismember(&after, SIGSEGV) == 1 && std::fegetround() == FE_UPWARD;
  std::puts(isAsItWas ? "the thread is as it was" : "the thread has been changed");
  std::fflush(stdout);
  return nullptr;
}

void allocateAtExit() {
  int made = 0;
  for (; made < 200 && exitingEnv->ExceptionCheck() == JNI_FALSE; ++made) {
    exitingEnv->DeleteLocalRef(exitingEnv->NewByteArray(1 << 20));
  }
  std::printf("made %d arrays at exit\n", made);
}

}  // namespace

extern "C" {

JNIEXPORT void Java_Guest_touchGuardedPage(JNIEnv* /*env*/, jclass /*guest*/) {
  *static_cast<volatile char*>(guardedPage) = 1;
}

JNIEXPORT void Java_Guest_runOnForeignThread(JNIEnv* env, jclass /*guest*/, jobject task) {
  env->GetJavaVM(&vm);
  pthread_t thread{};
  pthread_create(&thread, nullptr, runAttached, env->NewGlobalRef(task));
  pthread_join(thread, nullptr);
}

JNIEXPORT void Java_Guest_lockMemory(JNIEnv* /*env*/, jclass /*guest*/) { mlockall(MCL_CURRENT); }

JNIEXPORT void Java_Guest_enterMonitor(JNIEnv* env, jclass /*guest*/, jobject lock) {
  env->MonitorEnter(lock);
}

JNIEXPORT void Java_Guest_allocateAtExit(JNIEnv* env, jclass /*guest*/) {
  exitingEnv = env;
  std::atexit(allocateAtExit);
}

JNIEXPORT void Java_Guest_misuseJni(JNIEnv* env, jclass guest, jint how) {
  jintArray numbers = env->NewIntArray(1);
  if (how == 0) {
    env->ThrowNew(env->FindClass("java/lang/Error"), "pending");
    env->GetArrayLength(numbers);
    env->ExceptionClear();
  } else if (how == 1) {
    env->GetLongArrayElements(reinterpret_cast<jlongArray>(numbers), nullptr);
  } else if (how == 2) {
    env->DeleteLocalRef(numbers);
    env->GetArrayLength(numbers);
  } else {
    env->GetStaticIntField(guest, env->GetStaticFieldID(guest, "one", "D"));
  }
}

JNIEXPORT void Java_Guest_setKey(JNIEnv* env, jclass /*guest*/, jobject entry, jobject key) {
  env->SetObjectField(entry, env->GetFieldID(env->GetObjectClass(entry), "key", "Ljava/lang/Object;"), key);
}

}  // extern "C"
