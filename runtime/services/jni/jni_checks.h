#pragma once

#include <jni.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "classfile/descriptor.h"

namespace jkiln {

// What -Xcheck:jni requires of a call. A misuse that would do damage ends the process, and any other gives a
// warning, both on the standard output and in HotSpot's words.

struct JniFunction {
  enum class Role : uint8_t {
    Plain,
    LooksForException,
    MayFollowException,
    EntersCritical,
    LeavesCritical,
    ReleasesElements,
    DeletesLocal,
    DeletesGlobal,
    DeletesWeak,
    AccessesField,
    AccessesStaticField,
    Calls,
    CallsStatic,
    Constructs,
  };

  const char* name;
  Role role = Role::Plain;
  // Of the field, or of the method's result.
  classfile::Type type = classfile::Type::Void;
};

struct JniArgument {
  enum class Kind : uint8_t { Other, Object, Class, String, Throwable, Array, TypedArray, Method, Field };

  Kind kind = Kind::Other;
  const void* value = nullptr;
  classfile::Type elementType = classfile::Type::Void;  // For a TypedArray.
};

// The arguments are those after the JNIEnv.
void checkBeforeCall(JNIEnv* env, const JniFunction& function, std::span<const JniArgument> arguments);
void checkAfterCall(JNIEnv* env, const JniFunction& function);

}  // namespace jkiln
