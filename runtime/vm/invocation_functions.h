#pragma once

#include <jni.h>

namespace jkiln {

// The functions of a JavaVM: attaching threads, and ending the VM.
const JNIInvokeInterface_& invocationFunctions();

}  // namespace jkiln
