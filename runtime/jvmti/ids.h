#pragma once

#include "runtime/jvmti/environment.h"
#include "runtime/model/method_body.h"

namespace jkiln::jvmti {

// The low bit of a jmethodID, which no Method's address has, says that it is of code that has been replaced.
struct MethodVersion {
  Method* method;
  bool isObsolete;
};

// Both need the Java state. The second gives nothing for null, and if the class has been unloaded.
jmethodID idOf(const MethodBody& body);
std::optional<MethodVersion> findMethod(jmethodID id);

// -1 in a native method.
jlocation locationOf(const MethodBody& body, uint32_t bci);

jvalue valueOf(Thread& thread, Slot value, classfile::Type type);

}  // namespace jkiln::jvmti
