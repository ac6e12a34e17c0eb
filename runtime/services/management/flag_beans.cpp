// The natives by which HotSpotDiagnosticMXBean reads and writes flags.
#include <array>

#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/boxes.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/string_object.h"
#include "runtime/services/management/management.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {

namespace {

constexpr std::string_view kFlag = "com/sun/management/internal/Flag";

constinit const KnownMethod initFlag(
    kFlag, "<init>", "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V");
constinit const KnownMethod originNamed("com/sun/management/VMOption$Origin", "valueOf",
                                        "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;");

// By Flag::Origin.
constexpr std::array kOriginNames = {"DEFAULT",    "VM_CREATION", "ENVIRON_VAR",
                                     "MANAGEMENT", "ERGONOMIC",   "ATTACH_ON_DEMAND"};

Throws<Ref> toObject(Thread& thread, const Flag::Value& value) {
  if (const auto* isOn = std::get_if<bool>(&value)) return box(thread, classfile::Type::Boolean, *isOn);
  if (const auto* number = std::get_if<int64_t>(&value)) return box(thread, classfile::Type::Long, *number);
  if (const auto* real = std::get_if<double>(&value)) return box(thread, classfile::Type::Double, *real);
  return newString(thread, std::get<std::string>(value));
}

Throws<Ref> newFlag(Thread& thread, const Flag& flag) {
  const Local name(thread, TRY(newString(thread, flag.name)));
  const Local value(thread, TRY(toObject(thread, flag.value)));
  const Local originName(thread, TRY(newString(thread, kOriginNames[std::to_underlying(flag.origin)])));
  const Local origin(thread, TRY(call(thread, originNamed, originName)).asRef());
  return construct(thread, initFlag, name, value, flag.isWritable, /*external=*/true, origin);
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

Throws<> setFlag(Thread& thread, Handle name, std::string_view text) {
  const auto outcome =
      the<Management>().flags.set(toModifiedUtf8(name.get()), text, Flag::Origin::Management);
  if (!outcome) return throwNew(thread, "java/lang/IllegalArgumentException", outcome.error());
  return {};
}

template <typename T>
Throws<> setValue(Thread& thread, Handle name, T value) {
  return setFlag(thread, name, fmt::format("{}", value));
}

Throws<> setText(Thread& thread, Handle name, Handle text) {
  return setFlag(thread, name, toStandardUtf8(text.get()));
}

constexpr std::array kNatives = {
    native<doNothing>(kFlag, "initialize"),           native<flagCount>(kFlag, "getInternalFlagCount"),
    native<fillInFlags>(kFlag, "getFlags"),           native<setValue<bool>>(kFlag, "setBooleanValue"),
    native<setValue<int64_t>>(kFlag, "setLongValue"), native<setValue<double>>(kFlag, "setDoubleValue"),
    native<setText>(kFlag, "setStringValue"),
};
const NativeTable table(kNatives);

}  // namespace

}  // namespace jkiln
