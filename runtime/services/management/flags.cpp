#include "runtime/services/management/flags.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "runtime/base/event_log.h"
#include "runtime/base/settings.h"
#include "runtime/base/vector_width.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/objects/boxes.h"
#include "runtime/core/objects/strings.h"
#include "runtime/heap/heap.h"
#include "runtime/library/string_object.h"
#include "runtime/services/natives/natives.h"

// HotSpotDiagnosticMXBean.getVMOption gives these too: libraries learn from it the layout of objects, the
// VM's limits and which instructions are fast. No flag is writable.
namespace jkiln {
namespace {

constexpr std::string_view kFlag = "com/sun/management/internal/Flag";
constexpr std::string_view kOrigin = "com/sun/management/VMOption$Origin";

constinit const KnownMethod initFlag(
    kFlag, "<init>", "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V");
constinit const KnownMethod originNamed(kOrigin, "valueOf",
                                        "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;");

struct Flag {
  std::string_view name;
  classfile::Type type;
  int64_t value;
  std::string_view shortOption;  // Such as -Xmx, if one sets it.
};

Flag flag(std::string_view name, bool value) { return {name, classfile::Type::Boolean, value ? 1 : 0, ""}; }

Flag number(std::string_view name, size_t value, std::string_view shortOption = {}) {
  return {name, classfile::Type::Long, static_cast<int64_t>(value), shortOption};
}

std::vector<Flag> allFlags() {
  const Options& options = vmOptions();
  const MemoryUsage heap = the<Heap>().figures().whole;
  const std::string_view directText = options.property("sun.nio.MaxDirectMemorySize").value_or("0");
  size_t directBytes = 0;
  std::from_chars(directText.begin(), directText.end(), directBytes);
  return {
      flag("UseCompressedOops", true),
      flag("UseCompressedClassPointers", true),
      flag("CompactStrings", true),
      number("ObjectAlignmentInBytes", objectAlignment()),
      number("MaxVectorSize", vectorBytes()),
      flag("UseFMA", hasFusedMultiplyAdd()),
      number("MaxGCPauseMillis", options.heap.hasPauseGoal() ? options.heap.pauseGoalMillis : SIZE_MAX),
      flag("ExplicitGCInvokesConcurrent", options.heap.collectsExplicitlyBesideProgram),
      number("MaxHeapSize", heap.maxBytes, "-Xmx"),
      number("InitialHeapSize", heap.initialBytes, "-Xms"),
      number("ThreadStackSize", options.threads.stackBytes / kKiB, "-Xss"),
      number("MaxDirectMemorySize", directBytes),
      number("MaxMetaspaceSize", options.loading.maxMetadataBytes),
      number("SoftRefLRUPolicyMSPerMB", options.heap.softMillisPerFreeMiB),
      flag("AlwaysPreTouch", options.heap.touchesPages),
      flag("ClassUnloading", options.loading.unloadsClasses),
      flag("StackTraceInThrowable", options.recordsStackTraces),
      number("ReservedCodeCacheSize", options.compiler.codeCacheBytes),
      number("ParallelGCThreads", options.heap.workerCount),
      number("CICompilerCount", options.compiler.llvmThreadCount),
      number("MaxJavaStackTraceDepth", options.maxStackTraceDepth),
      flag("DisableExplicitGC", !options.heap.explicitCollections),
      flag("ExitOnOutOfMemoryError", options.heap.exitOnOutOfMemory),
      flag("HeapDumpOnOutOfMemoryError", false),
      flag("ShowCodeDetailsInExceptionMessages", options.helpfulNullPointerMessages),
      flag("PrintGC", Event::isPrinted(EventKind::Collected)),
  };
}

bool isGivenAsOption(const Flag& flag) {
  return std::ranges::any_of(vmOptions().arguments, [&](std::string_view argument) {
    if (argument.starts_with("-XX:")) return argument.substr(0, argument.find('=')).ends_with(flag.name);
    return !flag.shortOption.empty() && argument.starts_with(flag.shortOption);
  });
}

Throws<Ref> newFlag(Thread& thread, const Flag& flag) {
  const Local name(thread, TRY(newString(thread, flag.name)));
  const Local value(thread, TRY(box(thread, flag.type, flag.value)));
  const Local originName(thread, TRY(newString(thread, isGivenAsOption(flag) ? "VM_CREATION" : "DEFAULT")));
  const Local origin(thread, TRY(call(thread, originNamed, originName)).asRef());
  return construct(thread, initFlag, name, value, /*writeable=*/false, /*external=*/true, origin);
}

int32_t flagCount(Thread& /*thread*/) { return allFlags().size(); }

// Null names stand for all. An unknown one leaves its element null.
Throws<int32_t> fillInFlags(Thread& thread, Handle names, Handle results, int32_t count) {
  const std::vector<Flag> flags = allFlags();
  int32_t foundCount = 0;
  for (int32_t index = 0; index < count; ++index) {
    const auto found = names ? std::ranges::find(flags, toModifiedUtf8(names->element(index)), &Flag::name)
                             : flags.begin() + index;
    if (found == flags.end()) continue;
    setElement(results, index, TRY(newFlag(thread, *found)));
    ++foundCount;
  }
  return foundCount;
}

constexpr std::array kNatives = {
    native<doNothing>(kFlag, "initialize"),
    native<flagCount>(kFlag, "getInternalFlagCount"),
    native<fillInFlags>(kFlag, "getFlags"),
};
const NativeTable table(kNatives);

}  // namespace

std::string describeGivenFlags() {
  const Options& options = vmOptions();
  std::string text = fmt::format("-XX:InitialHeapSize={} -XX:MaxHeapSize={}", options.heap.initialBytes,
                                 options.heap.maxBytes);
  for (const std::string& argument : options.arguments) {
    if (argument.starts_with("-XX:")) text += " " + argument;
  }
  return text + "\n";
}

std::string describeFlags() {
  std::string text = "[Global flags]\n";
  for (const Flag& flag : allFlags()) {
    const bool isBoolean = flag.type == classfile::Type::Boolean;
    const std::string value =
        isBoolean ? fmt::format("{}", flag.value != 0) : std::to_string(static_cast<size_t>(flag.value));
    text += fmt::format("{:>9} {:<40} = {:<20} {{product}} {{{}}}\n", isBoolean ? "bool" : "size_t",
                        flag.name, value, isGivenAsOption(flag) ? "command line" : "default");
  }
  return text;
}

}  // namespace jkiln
