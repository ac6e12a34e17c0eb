#include "runtime/services/jni/jni_checks.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/base/os.h"
#include "runtime/code/stack_snapshot.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/jni/environment.h"
#include "runtime/services/jni/jni_state.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {

namespace {

using classfile::Type;
using Kind = JniArgument::Kind;
using Role = JniFunction::Role;

constinit const KnownClass throwableClass("java/lang/Throwable");

class Checker {
 public:
  Checker(Thread& thread, const JniFunction& function, std::span<const JniArgument> arguments)
      : thread_(thread), function_(function), arguments_(arguments) {}

  void run() {
    checkOrder();
    for (const JniArgument& argument : arguments_) {
      check(argument);
    }
    switch (function_.role) {
      case Role::DeletesLocal:
        return checkStrength(std::nullopt, "Invalid local JNI handle passed to DeleteLocalRef");
      case Role::DeletesGlobal:
        return checkStrength(Strength::Strong, "Invalid global JNI handle passed to DeleteGlobalRef");
      case Role::DeletesWeak:
        return checkStrength(Strength::Weak, "Invalid weak global JNI handle passed to DeleteWeakGlobalRef");
      case Role::ReleasesElements: return checkElements();
      default: return;
    }
  }

 private:
  void report(std::string_view heading, std::string_view message) const {
    std::string text = fmt::format("{} in native method: {}\n", heading, message);
    const StackSnapshot stack(StackWalk(thread_), {});
    for (const StackEntry entry : stack.entries()) {
      text += fmt::format("\tat {}\n", describeStackEntry(entry));
    }
    os::writeAll(STDOUT_FILENO, text);
  }

  void require(bool holds, std::string_view message) const {
    if (holds) return;
    report("FATAL ERROR", message);
    if (the<Jni>().hooks.abort != nullptr) the<Jni>().hooks.abort();
    std::abort();
  }

  void checkOrder() {
    const Role role = function_.role;
    if (thread_.jni->criticalRegions != 0 && role != Role::EntersCritical && role != Role::LeavesCritical) {
      os::writeAll(
          STDOUT_FILENO,
          "Warning: Calling other JNI functions in the scope of Get/ReleasePrimitiveArrayCritical or "
          "Get/ReleaseStringCritical\n");
    }
    const char*& unchecked = thread_.jni->locals.uncheckedFunction();
    if (role == Role::LooksForException) unchecked = nullptr;
    const bool mayFollowException = role == Role::LooksForException || role == Role::MayFollowException ||
                                    (role >= Role::LeavesCritical && role <= Role::DeletesWeak);
    if (mayFollowException) return;
    if (thread_.exception != nullptr) report("WARNING", "JNI call made with exception pending");
    if (const char* earlier = std::exchange(unchecked, nullptr))
      report("WARNING",
             fmt::format("JNI call made without checking exceptions when required to from {}", earlier));
  }

  static Object* const* slotOf(const JniArgument& argument) {
    return static_cast<Object* const*>(argument.value);
  }
  static Ref objectOf(const JniArgument& argument) { return Handle(slotOf(argument)).get(); }

  // The arguments of a native method lie in its frame.
  bool isLocal(Object* const* slot) const {
    const ThreadControl& control = *thread_.control;
    const auto address = reinterpret_cast<uintptr_t>(slot);
    return address - reinterpret_cast<uintptr_t>(control.mapping.data()) < control.mapping.size() ||
           (address >= control.nativeStackEnd && address < control.nativeStackStart) ||
           thread_.jni->locals.holds(slot);
  }

  void check(const JniArgument& argument) const {
    if (argument.kind == Kind::Other) return;
    if (argument.kind == Kind::Method) return checkMethod(argument);
    if (argument.kind == Kind::Field) return checkField(argument);
    Object* const* slot = slotOf(argument);
    require(slot == nullptr || strengthOfGlobalSlot(slot) || (isLocal(slot) && *slot != nullptr),
            "Bad global or local ref passed to JNI");
    const Ref object = objectOf(argument);
    switch (argument.kind) {
      case Kind::Class:
        require(bool(object), "JNI received a null class");
        return require(object->klass()->shape == Shape::Mirror,
                       "JNI received a class argument that is not a class");
      case Kind::String:
        return require(kStringClass.isInstance(object), "JNI string operation received a non-string");
      case Kind::Throwable:
        return require(
            throwableClass.isInstance(object),
            "JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable subclass");
      case Kind::Array:
      case Kind::TypedArray:
        require(object && object->klass()->isArray(), "Non-array passed to JNI array operations");
        return require(
            argument.kind == Kind::Array || object->klass()->component->type == argument.elementType,
            "Array element type mismatch in JNI");
      default: return;
    }
  }

  // Of a call or an access: the object, or the class if it is static.
  void checkTarget(const Class* holder, bool isOfClass, std::string_view message) const {
    const Ref target = objectOf(arguments_.front());
    require(bool(target), "Null object passed to JNI");
    require((isOfClass ? classOfMirror(target) : target->klass())->isSubtypeOf(holder), message);
  }

  void checkMethod(const JniArgument& argument) const {
    constexpr std::string_view kWrong = "Wrong object class or methodID passed to JNI call";
    const auto id = static_cast<jmethodID>(const_cast<void*>(argument.value));
    require(the<LoadedClasses>().isLoaded(classSerialOf(id)), kWrong);
    const Role role = function_.role;
    if (role != Role::Calls && role != Role::CallsStatic && role != Role::Constructs) return;
    const Method& method = *methodOf(id);
    require(method.isStatic() == (role == Role::CallsStatic), kWrong);
    checkTarget(method.holder, role != Role::Calls, kWrong);
    // A result may be dropped, but not taken for one of another kind.
    const bool isMistaken = role != Role::Constructs && function_.type != Type::Void &&
                            classfile::stackType(function_.type) != classfile::stackType(method.returnType);
    if (isMistaken) report("WARNING", fmt::format("{} was given {}", function_.name, method.fullName()));
  }

  void checkField(const JniArgument& argument) const {
    const auto* field = static_cast<const Field*>(argument.value);
    require(field != nullptr, "Wrong field ID passed to JNI");
    const bool isStatic = function_.role == Role::AccessesStaticField;
    if (!isStatic && function_.role != Role::AccessesField) return;
    require(field->isStatic() == isStatic,
            isStatic ? "Non-static field ID passed to JNI" : "Static field ID passed to JNI");
    checkTarget(field->holder, isStatic,
                isStatic ? "Wrong static field ID passed to JNI" : "Wrong field ID passed to JNI");
    require(field->type == function_.type,
            fmt::format("Field type ({}) mismatch in JNI get/set field operations",
                        isStatic ? "static" : "instance"));
  }

  void checkStrength(std::optional<Strength> strength, std::string_view message) const {
    Object* const* slot = slotOf(arguments_.front());
    require(slot == nullptr || strengthOfGlobalSlot(slot) == strength, message);
  }

  // The copy was given a zero element beyond its end.
  void checkElements() const {
    const Ref array = objectOf(arguments_[0]);
    const auto* elements = static_cast<const uint8_t*>(arguments_[1].value);
    require(elements != nullptr, fmt::format("{}: elements vector NULL", function_.name));
    const size_t elementBytes = size_t{1} << array->klass()->elementShift;
    const std::span guard(elements + array->length() * elementBytes, elementBytes);
    require(
        std::ranges::all_of(guard, [](uint8_t byte) { return byte == 0; }),
        fmt::format("{}: release array failed bounds check, incorrect pointer returned ?", function_.name));
  }

  Thread& thread_;
  const JniFunction& function_;
  const std::span<const JniArgument> arguments_;
};

}  // namespace

void checkBeforeCall(JNIEnv* env, const JniFunction& function, std::span<const JniArgument> arguments) {
  Thread* thread = Thread::current();
  if (thread == nullptr || thread->jni != env) {
    os::writeAll(STDOUT_FILENO, fmt::format("FATAL ERROR in native method: Using JNIEnv in {}\n",
                                            thread == nullptr ? "non-Java thread" : "the wrong thread"));
    std::abort();
  }
  const JavaScope scope(*thread);
  Checker(*thread, function, arguments).run();
}

void checkAfterCall(JNIEnv* env, const JniFunction& function) {
  Thread& thread = threadOf(env);
  uint32_t& regions = thread.jni->criticalRegions;
  if (function.role == Role::EntersCritical) ++regions;
  if (function.role == Role::LeavesCritical && regions != 0) --regions;
  if (function.role != Role::Calls && function.role != Role::CallsStatic) return;
  const JavaScope scope(thread);
  thread.jni->locals.uncheckedFunction() = function.name;
}

}  // namespace jkiln
