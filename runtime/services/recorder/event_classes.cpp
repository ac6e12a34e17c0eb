// The natives by which the library finds event classes and gives them their code.

#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/linking_state.h"
#include "runtime/core/loading/amendments.h"
#include "runtime/core/loading/mirrors.h"
#include "runtime/core/loading/redefining.h"
#include "runtime/core/objects/objects.h"
#include "runtime/library/release.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/recorder/jvm_natives.h"
#include "runtime/services/recorder/recorder.h"
#include "runtime/services/recorder/tape.h"

namespace jkiln::jfr {

namespace {

constexpr std::string_view kUpcalls = "jdk/jfr/internal/JVMUpcalls";

constinit const KnownClass publicEventRoot("jdk/jfr/Event");
constinit const KnownMethod registeredValue("jdk/jfr/Registered", "value", "()Z");
constinit const KnownMethod registerEvent("jdk/jfr/FlightRecorder", "register", "(Ljava/lang/Class;)V");
constinit const KnownMethod getAnnotation("java/lang/Class", "getAnnotation",
                                          "(Ljava/lang/Class;)Ljava/lang/annotation/Annotation;");
constinit const KnownMethod oldInstrument(kUpcalls, "onRetransform", "(JZLjava/lang/Class;[B)[B");
constinit const KnownMethod newInstrument(kUpcalls, "onRetransform", "(JZZLjava/lang/Class;[B)[B");
constinit const KnownMethod asList("java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;");

// The specification has a class registered as it is initialized. Here that waits until the recorder is in
// use, for the library takes long to start.
Throws<> registerOnce(Thread& thread, const Class& klass) {
  const Class* root = publicEventRoot.ifLoaded();
  if (eventSettingsOf(klass) == nullptr || root == nullptr || !klass.isSubtypeOf(root) ||
      !the<Recorder>().claimEventClass(klass))
    return {};
  const Handle annotationType = TRY(registeredValue.get(thread))->holder->mirrorHandle();
  const Local annotation(thread,
                         TRY(call(thread, getAnnotation, klass.mirrorHandle(), annotationType)).asRef());
  if (annotation.get() && TRY(call(thread, registeredValue, annotation)).asInt() != 0)
    TRY(call(thread, registerEvent, klass.mirrorHandle()));
  return {};
}

// The library holds a lock here, so it must not wait for another thread to initialize the class.
Throws<Ref> getSettings(Thread& thread, Class* klass) {
  const Field* field = eventSettingsOf(*klass);
  if (field == nullptr) return Ref();
  if (klass->state < ClassState::Initializing) TRY(initialize(thread, klass));
  // A class that is no valid event must not fail the recording that comes across it.
  if ((klass->isInitialized() || klass->initializer == &thread) && registerOnce(thread, *klass).threw())
    takeException(thread);
  return klass->mirror->loadRef(field->offset);
}

bool setSettings(Thread& /*thread*/, Class* klass, Handle settings) {
  const Field* field = eventSettingsOf(*klass);
  if (field != nullptr) klass->mirror->storeRef(field->offset, settings.get());
  return field != nullptr;
}

// Each recording asks as it starts.
Throws<Ref> allEventClasses(Thread& thread) {
  the<Linking>().registerEventClass = registerOnce;
  std::vector<Global> mirrors;
  {
    const StoppedWorld world(thread);
    the<LoadedClasses>().forEachClass([&](const Class& klass) {
      if (klass.state >= ClassState::Initializing && eventSettingsOf(klass) != nullptr)
        mirrors.emplace_back(klass.mirror);
    });
  }
  const auto mirrorIn = [](const Global& mirror) -> Throws<Ref> { return mirror.get(); };
  const Local array(thread, TRY(newArrayOf(thread, kClassClass, mirrors, mirrorIn)));
  return TRY(call(thread, asList, array)).asRef();
}

// The library has its turn after any agents, as one more that can retransform.
Throws<TransformedClassFile> instrument(Thread& thread, Class* klass) {
  const CurrentPool version(thread, klass);
  const classfile::Bytes base =
      version->retransformationBase.empty() ? version->file->bytes : version->retransformationBase;
  TransformedClassFile file{.bytes = {base.begin(), base.end()}};
  if (Hooks* hooks = hooksFor(Hook::ClassFiles)) {
    const Local domain(thread, protectionDomainOf(klass));
    file = hooks->transform(thread,
                            {klass->loader, klass->name, base, domain, klass, /*isRetransformation=*/true});
  }
  const auto id = static_cast<int64_t>(idOfClass(*klass));
  const Local bytes(thread, TRY(newBytesOrNull(thread, file.bytes)));
  const Ref result =
      TRY(jdkRelease().hasEventHandlers ? call(thread, oldInstrument, id, 0, klass->mirrorHandle(), bytes)
                                        : call(thread, newInstrument, id, 0, 0, klass->mirrorHandle(), bytes))
          .asRef();
  const std::span instrumented = result->elements<uint8_t>();
  return TransformedClassFile{.bytes = {instrumented.begin(), instrumented.end()},
                              .retransformationBase = {base.begin(), base.end()},
                              .isChanged = true};
}

Throws<> retransform(Thread& thread, Handle mirrors) {
  std::vector<Redefinition> redefinitions;
  for (int32_t index = 0; index < mirrors->length(); ++index) {
    Class* klass = classOfMirror(mirrors->element(index).get());
    // What release 21 writes for the events of java.base lacks a cast.
    redefinitions.push_back({klass, TRY(instrument(thread, klass)), /*isTrusted=*/klass->loader->isBoot()});
  }
  const auto outcome = redefineClasses(thread, redefinitions, [](const StoppedWorld& /*world*/) {});
  if (outcome) return {};
  return throwFormatted(thread, "java/lang/RuntimeException",
                        "Could not add the Flight Recorder's code to {} or a later class (error {})",
                        redefinitions.front().klass->javaName(), std::to_underlying(outcome.error()));
}

int64_t typeIdOfClass(Thread& /*thread*/, Class* klass) { return static_cast<int64_t>(idOfClass(*klass)); }

// The library only looks again at its types when this has changed.
int64_t unloadedCount(Thread& /*thread*/) { return static_cast<int64_t>(the<LoadedClasses>().unloadedCount); }

constexpr std::array kNatives = {
    jvmNative<getSettings>("getHandler"),
    jvmNative<getSettings>("getConfiguration"),
    jvmNative<setSettings>("setHandler"),
    jvmNative<setSettings>("setConfiguration"),
    jvmNative<allEventClasses>("getAllEventClasses"),
    jvmNative<retransform>("retransformClasses"),
    jvmNative<typeIdOfClass>("getTypeId", "(Ljava/lang/Class;)J"),
    jvmNative<unloadedCount>("getUnloadedEventClassCount"),
    jvmNative<constant<true>>("getAllowedToDoEventRetransforms"),
    // No class is instrumented as it is loaded.
    jvmNative<constant<false>>("isInstrumented"),
    jvmNative<constant<false>>("isExcluded", "(Ljava/lang/Class;)Z"),
    jvmNative<doNothing>("setForceInstrumentation"),
};
const NativeTable table(kNatives);

}  // namespace

}  // namespace jkiln::jfr
