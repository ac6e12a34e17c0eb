// The native half of Crowd.java.

#include <jni.h>

extern "C" JNIEXPORT void Java_Crowd_useGlobalHandles(JNIEnv* env, jclass /*klass*/, jobject object) {
  env->DeleteGlobalRef(env->NewGlobalRef(object));
  env->DeleteWeakGlobalRef(env->NewWeakGlobalRef(object));
}
