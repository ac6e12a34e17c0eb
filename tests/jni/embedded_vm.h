#pragma once

#include <jni.h>

#include <string>
#include <vector>

#include <gtest/gtest.h>

namespace jkiln {

// JNI_CreateJavaVM of the libjvm.so in jkiln's home, which is loaded as an embedding program would load it.
jint createEmbeddedVm(std::vector<JavaVMOption> options, JavaVM** vm, JNIEnv** env);
jint getCreatedVms(JavaVM** vms, jsize capacity, jsize* count);
JavaVMOption option(const char* text, void* extra = nullptr);

// All tests share one VM, which has the classes of this folder on its class path. Each has its own frame of
// references.
class EmbeddedVm : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // The object's toString().
  static std::string textOf(jobject object, JNIEnv* env = EmbeddedVm::env);
  // Clears the pending exception and gives its text, or "none".
  static std::string takeException();
  static void collectGarbage();

  static inline JavaVM* vm = nullptr;
  static inline JNIEnv* env = nullptr;
  jclass subject = nullptr;

 private:
  static void start();
};

}  // namespace jkiln
