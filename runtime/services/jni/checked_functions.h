#pragma once

namespace jkiln {

// -Xcheck:jni: puts the checks of jni_checks.h around each function of JNI. No thread has started yet.
void checkJniCalls();

}  // namespace jkiln
