// JVMS 5.5.
#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/stack_limits.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/linking_state.h"
#include "runtime/core/linking/members.h"
#include "runtime/core/objects/strings.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/heap/typed_access.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/model/runtime_pool.h"

namespace jkiln {
namespace {

constexpr std::string_view kInitializerError = "java/lang/ExceptionInInitializerError";

constinit const KnownMethod wrappingConstructor(kInitializerError, "<init>", "(Ljava/lang/Throwable;)V");
constinit const KnownMethod messageConstructor(kInitializerError, "<init>", "(Ljava/lang/String;)V");
constinit const KnownMethod getStackTrace("java/lang/Throwable", "getStackTrace",
                                          "()[Ljava/lang/StackTraceElement;");
constinit const KnownMethod setStackTrace("java/lang/Throwable", "setStackTrace",
                                          "([Ljava/lang/StackTraceElement;)V");
constinit const KnownField backtraceField("java/lang/Throwable", "backtrace", "Ljava/lang/Object;");
constinit const KnownField threadNameField("java/lang/Thread", "name", "Ljava/lang/String;");

void awaitInitializer(Thread& thread, const Class* klass) {
  Linking& linking = the<Linking>();
  const NativeScope blocked(thread);
  const MutexLock lock(linking.classStateMutex);
  while (klass->state == ClassState::Initializing) {
    linking.classStateChanged.wait(linking.classStateMutex);
  }
}

// Steps 1 to 6. Returns Linked if this thread is now to initialize the class, and Initializing if it is doing
// so already.
ClassState claim(Thread& thread, Class* klass) {
  Linking& linking = the<Linking>();
  while (true) {
    {
      const MutexLock lock(linking.classStateMutex);
      const ClassState state = klass->state;
      if (state == ClassState::Linked) {
        klass->initializer = &thread;
        klass->state = ClassState::Initializing;
      }
      if (state != ClassState::Initializing || klass->initializer == &thread) return state;
    }
    awaitInitializer(thread, klass);
    thread.stopIfSuspended();
  }
}

void finish(Class* klass, ClassState outcome) {
  Linking& linking = the<Linking>();
  const MutexLock lock(linking.classStateMutex);
  klass->state = outcome;
  klass->initializer = nullptr;
  linking.classStateChanged.notifyAll();
}

Throws<> setConstantValues(Thread& thread, const Class* klass) {
  const CurrentPool version(thread, klass);
  const classfile::ConstantPool& pool = version->symbols();
  for (const Field& field : klass->fields) {
    const uint16_t index = version->infoOf(field).constantValueIndex;
    if (index == 0) continue;
    Slot value;
    switch (field.type) {
      case classfile::Type::Long: value = pool.longValue(index); break;
      case classfile::Type::Float: value = pool.floatValue(index); break;
      case classfile::Type::Double: value = pool.doubleValue(index); break;
      case classfile::Type::Reference: value = TRY(internString(thread, pool.string(index))); break;
      default: value = pool.intValue(index); break;
    }
    storeValue(klass->mirror, field.offset, field.type, value);
  }
  return {};
}

bool declaresDefaultMethod(const Class* interface) {
  return std::ranges::any_of(interface->methods,
                             [](const Method& method) { return !method.isAbstract() && !method.isStatic(); });
}

// Step 7.
Throws<> initializeSupertypes(Thread& thread, const Class* klass) {
  if (klass->isInterface() || klass->super == nullptr) return {};
  TRY(initialize(thread, klass->super));
  // The list has the order that the step asks for, and starts with those of the superclass.
  for (Class* interface : klass->allInterfaces.subspan(klass->super->allInterfaces.size())) {
    if (!interface->isInitialized() && declaresDefaultMethod(interface)) TRY(initialize(thread, interface));
  }
  return {};
}

Throws<> registerIfEvent(Thread& thread, const Class& klass) {
  const auto registrar = the<Linking>().registerEventClass.load();
  return registrar != nullptr ? registrar(thread, klass) : Throws<>();
}

Throws<> runInitializers(Thread& thread, const Class* klass) {
  static const MethodKey kInitializer("<clinit>", "()V");
  if (klass->hasArchivedStatics) return initializeSupertypes(thread, klass);
  TRY(setConstantValues(thread, klass));
  TRY(initializeSupertypes(thread, klass));
  Method* initializer = klass->findMethod(kInitializer);
  TRY(registerIfEvent(thread, *klass));
  if (initializer != nullptr && initializer->isStatic()) TRY(callMethod(thread, initializer, {}));
  return registerIfEvent(thread, *klass);  // The recorder may have started meanwhile.
}

// The cause that later attempts report. It has the text and the trace of the exception, but none of its
// references, which would keep other classes alive.
Throws<Ref> summarizeFailure(Thread& thread, Handle exception) {
  const Ref threadName = thread.object != nullptr ? thread.object->loadRef(threadNameField.offset()) : Ref();
  const std::string text = fmt::format("Exception {} [in thread \"{}\"]", describeThrowable(exception.get()),
                                       threadName ? toModifiedUtf8(threadName) : "");
  const Local message(thread, TRY(newString(thread, text)));
  const Local summary(thread, TRY(construct(thread, messageConstructor, message)));
  const Local trace(thread, TRY(call(thread, getStackTrace, exception)).asRef());
  TRY(call(thread, setStackTrace, summary, trace));
  summary->storeRef(backtraceField.offset(), nullptr);
  return summary.get();
}

// Steps 11 and 12.
Thrown fail(Thread& thread, Class* klass) {
  const bool isError = isPending(thread, "java/lang/Error");
  const Local exception(thread, takeException(thread));
  // Before the modules are defined the library cannot be relied on to make one.
  if (isJavaBaseDefined()) {
    const Throws<Ref> summary = summarizeFailure(thread, exception);
    if (summary.threw()) takeException(thread);
    klass->initializationError = klass->space->newRoot(summary.value());
  }
  finish(klass, ClassState::Failed);
  return throwObject(thread,
                     isError ? exception.get() : TRY(construct(thread, wrappingConstructor, exception)));
}

}  // namespace

Throws<> initializeSlowly(Thread& thread, Class* klass) {
  if (klass->initializer.load(std::memory_order_relaxed) == &thread) return {};
  if (!klass->loader->isBoot()) TRY(checkStackRoom(thread));
  TRY(linkClass(thread, klass));

  const ClassState found = claim(thread, klass);
  if (found == ClassState::Failed) {
    return throwNew(thread, "java/lang/NoClassDefFoundError",
                    "Could not initialize class " + klass->javaName(), Handle(klass->initializationError));
  }
  if (found != ClassState::Linked) return {};
  if (runInitializers(thread, klass).threw()) return fail(thread, klass);
  finish(klass, ClassState::Initialized);
  return {};
}

}  // namespace jkiln
