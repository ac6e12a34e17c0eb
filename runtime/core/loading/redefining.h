#pragma once

#include <expected>
#include <functional>
#include <span>

#include "runtime/code/hooks.h"

// Replacing the code of loaded classes, for agents.

namespace jkiln {

class StoppedWorld;

enum class RedefinitionError : uint8_t {
  BadFormat,
  UnsupportedVersion,
  FailsVerification,
  OtherName,
  OtherHierarchy,
  OtherClassModifiers,
  OtherAttributes,  // Of its nest, its record components or its permitted subclasses.
  OtherFields,
  AddedMethod,
  DeletedMethod,
  OtherMethodModifiers,
  OutOfMemory,
};

struct Redefinition {
  Class* klass;  // It has a file, is not hidden, and stays loaded.
  TransformedClassFile file;
  bool isTrusted = false;  // It is not verified.
};

// Gives all the classes their new versions at one moment, or else changes nothing. Activations go on with the
// code that they began with. No exception is pending afterwards.
std::expected<void, RedefinitionError> redefineClasses(
    Thread& thread, std::span<const Redefinition> redefinitions,
    const std::function<void(const StoppedWorld&)>& atThatMoment);

// Whether its method now has code that does something else. The thread is in the Java state.
bool isObsolete(const MethodBody& body);

}  // namespace jkiln
