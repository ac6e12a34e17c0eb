#pragma once

#include <jni.h>

#include "runtime/execution/tiers.h"
#include "runtime/support/options.h"

// The life of the one VM that a process may have.
namespace jkiln {

// Starts every part and boots the class library on the calling thread, which it leaves in the Native state.
// On failure it has printed the cause. `options` lives as long as the process.
jint createVm(const Options& options, Tiers tiers, JavaVM** vm, JNIEnv** env);
// Null until createVm has succeeded.
JavaVM* createdVm();
const Options& vmOptions();

}  // namespace jkiln
