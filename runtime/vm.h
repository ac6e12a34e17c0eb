#pragma once

#include <jni.h>

#include "runtime/execution/tiers.h"
#include "runtime/support/options.h"

// The life of the one VM that a process may have.
namespace jkiln {

// Starts every part and boots the class library on the calling thread, which it leaves in the Native state.
// On failure it has printed the cause. `options` lives as long as the process.
jint createVm(const Options& options, Tiers tiers, JavaVM** vm, JNIEnv** env);
// Null until createVm has succeeded, and once the VM has shut down.
JavaVM* createdVm();
bool hasShutDown();
const Options& vmOptions();

struct StartTime {
  int64_t wallClockMillis = 0;
  int64_t monotonicNanos = 0;
};
const StartTime& vmStartTime();

// What a program that embeds the VM wants called before the VM ends the process. Set before createVm.
struct EmbedderHooks {
  void (*exit)(jint status) = nullptr;
  void (*abort)() = nullptr;
};
EmbedderHooks& embedderHooks();

// DestroyJavaVM: waits for the other threads that are not daemons, and runs the shutdown hooks.
void destroyVm(Thread& thread);
// Runtime.halt: ends the process.
void haltVm(Thread& thread, int32_t status);

}  // namespace jkiln
