// The natives through which the library learns of the VM, its options and the time.
#include <dlfcn.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <ctime>
#include <vector>

#include "classfile/modified_utf8.h"
#include "runtime/abi/deopt_reason.h"
#include "runtime/base/machine.h"
#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/library_calls.h"
#include "runtime/core/loading/known_loading.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/strings.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/jni/jni_support.h"
#include "runtime/services/jni/libraries.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

constexpr std::string_view kPerf = "jdk/internal/perf/Perf";
constexpr std::string_view kDirectives = "java/lang/AssertionStatusDirectives";
constexpr int64_t kNanosPerSecond = 1'000'000'000;

constinit const KnownClass directivesClass(kDirectives);
constinit const KnownField directiveClasses(kDirectives, "classes", "[Ljava/lang/String;");
constinit const KnownField directiveClassEnabled(kDirectives, "classEnabled", "[Z");
constinit const KnownField directivePackages(kDirectives, "packages", "[Ljava/lang/String;");
constinit const KnownField directivePackageEnabled(kDirectives, "packageEnabled", "[Z");
constinit const KnownField directiveDefault(kDirectives, "deflt", "Z");

template <typename To, typename From>
To castBits(Thread& /*thread*/, From value) {
  return std::bit_cast<To>(value);
}

double squareRoot(Thread& /*thread*/, double value) { return std::sqrt(value); }

int64_t currentTimeMillis(Thread& /*thread*/) { return os::wallClockMillis(); }
int64_t nanoTime(Thread& /*thread*/) { return os::monotonicNanos(); }
int64_t nanosSinceStart(Thread& /*thread*/) { return os::monotonicNanos() - vmStartTime().monotonicNanos; }

// The nanoseconds from that second to now, or -1 if they are too many.
int64_t nanoTimeAdjustment(Thread& /*thread*/, int64_t second) {
  constexpr int64_t kMaxSeconds = int64_t{1} << 32;
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (second <= now.tv_sec - kMaxSeconds || second >= now.tv_sec + kMaxSeconds) return -1;
  return (now.tv_sec - second) * kNanosPerSecond + now.tv_nsec;
}

int32_t availableProcessors(Thread& /*thread*/) { return currentProcessorCount(vmOptions().threads); }

// Options come in the platform's encoding, which libjava has set up by the time that they are asked for.
Throws<Ref> newPlatformStrings(Thread& thread, const std::vector<const char*>& texts) {
  using Decode = jstring (*)(JNIEnv*, const char*);
  const auto decode = reinterpret_cast<Decode>(dlsym(javaLibrary(), "JNU_NewStringPlatform"));
  return newArrayOf(thread, kStringClass, texts, [&](const char* text) -> Throws<Ref> {
    if (classfile::isAscii(text)) return newString(thread, text);
    jstring decoded = nullptr;
    {
      const NativeScope native(thread);
      decoded = decode(environmentOf(thread), text);
    }
    if (decoded == nullptr) return Thrown{};
    return std::exchange(*reinterpret_cast<Object**>(decoded), nullptr);
  });
}

Throws<Ref> vmProperties(Thread& thread) {
  std::vector<const char*> texts;
  for (const Property& property : vmOptions().properties) {
    texts.push_back(property.name.c_str());
    texts.push_back(property.value.c_str());
  }
  return newPlatformStrings(thread, texts);
}

Throws<Ref> runtimeArguments(Thread& thread) {
  std::vector<const char*> texts;
  for (const std::string& argument : vmOptions().arguments) {
    texts.push_back(argument.c_str());
  }
  return newPlatformStrings(thread, texts);
}

Ref agentProperties(Thread& /*thread*/, Handle properties) { return properties.get(); }

bool desiredAssertionStatus(Thread& /*thread*/, Class* klass) {
  return klass->file != nullptr &&
         vmOptions().assertions.enabledFor(klass->name, klass->loader == bootLoader());
}

Throws<> setDirectives(Thread& thread, Handle target, const KnownField& names, const KnownField& flags,
                       const std::vector<AssertionOptions::Directive>& directives) {
  const auto nameOf = [&](const auto& directive) { return newString(thread, directive.name); };
  setField(target, names, TRY(newArrayOf(thread, kStringClass, directives, nameOf)));
  const Ref enabled = TRY(newPrimitiveArray(thread, classfile::Type::Boolean, directives.size()));
  std::ranges::transform(directives, enabled->elements<bool>().begin(),
                         &AssertionOptions::Directive::enabled);
  setField(target, flags, enabled);
  return {};
}

Throws<Ref> retrieveDirectives(Thread& thread) {
  const AssertionOptions& options = vmOptions().assertions;
  const Local result(thread, TRY(newBareInstance(thread, directivesClass)));
  TRY(setDirectives(thread, result, directiveClasses, directiveClassEnabled, options.classes));
  TRY(setDirectives(thread, result, directivePackages, directivePackageEnabled, options.packages));
  setField<bool>(result, directiveDefault, options.userDefault);
  return result.get();
}

constexpr std::array kNatives = {
    native<castBits<int32_t, float>>("java/lang/Float", "floatToRawIntBits"),
    native<castBits<float, int32_t>>("java/lang/Float", "intBitsToFloat"),
    native<castBits<int64_t, double>>("java/lang/Double", "doubleToRawLongBits"),
    native<castBits<double, int64_t>>("java/lang/Double", "longBitsToDouble"),
    native<squareRoot>("java/lang/StrictMath", "sqrt"),
    native<constant<std::endian::native == std::endian::big>>("java/lang/StringUTF16", "isBigEndian"),
    native<constant<true>>("java/util/concurrent/atomic/AtomicLong", "VMSupportsCS8"),
    native<constant<true>>("jdk/internal/platform/CgroupMetrics", "isUseContainerSupport"),

    native<currentTimeMillis>("java/lang/System", "currentTimeMillis"),
    native<nanoTime>("java/lang/System", "nanoTime"),
    native<nanoTimeAdjustment>("jdk/internal/misc/VM", "getNanoTimeAdjustment"),
    native<availableProcessors>("java/lang/Runtime", "availableProcessors"),
    native<vmProperties>("jdk/internal/util/SystemProps$Raw", "vmProperties"),
    native<runtimeArguments>("jdk/internal/misc/VM", "getRuntimeArguments"),
    native<runtimeArguments>("sun/management/VMManagementImpl", "getVmArguments0"),
    native<agentProperties>("jdk/internal/vm/VMSupport", "initAgentProperties"),
    native<desiredAssertionStatus>("java/lang/Class", "desiredAssertionStatus0"),
    native<retrieveDirectives>("java/lang/ClassLoader", "retrieveDirectives"),
    native<doNothing>("java/lang/Shutdown", "beforeHalt"),

    native<nanosSinceStart>(kPerf, "highResCounter"),
    native<constant<kNanosPerSecond>>(kPerf, "highResFrequency"),

    // The natives of these classes are all the VM's own.
    native<doNothing>("java/lang/Class", "registerNatives"),
    native<doNothing>("java/lang/ClassLoader", "registerNatives"),
    native<doNothing>("java/lang/System", "registerNatives"),
    native<doNothing>("java/lang/Thread", "registerNatives"),
    native<doNothing>("java/lang/invoke/MethodHandleNatives", "registerNatives"),
    native<doNothing>("jdk/internal/misc/Unsafe", "registerNatives"),
    native<doNothing>("jdk/internal/misc/VM", "initialize"),
    native<doNothing>(kPerf, "registerNatives"),
    // That it is called keeps its argument where a stack walk can find it.
    native<doNothing>("java/security/AccessController", "ensureMaterializedForStackWalk"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
