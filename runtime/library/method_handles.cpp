#include "runtime/library/method_handles.h"

#include <mutex>

#include "runtime/library/known.h"

namespace jkiln {
namespace {

constinit const KnownField formField("java/lang/invoke/MethodHandle", "form",
                                     "Ljava/lang/invoke/LambdaForm;");
constinit const KnownField entryField("java/lang/invoke/LambdaForm", "vmentry",
                                      "Ljava/lang/invoke/MemberName;");
constinit const KnownField memberField("java/lang/invoke/MemberName", "vmtarget", "I");

}  // namespace

const MethodHandleOffsets& methodHandleOffsets() {
  static const MethodHandleOffsets kOffsets{
      .form = formField.offset(), .vmentry = entryField.offset(), .vmtarget = memberField.offset()};
  return kOffsets;
}

Method* methodOfHandle(Ref handle) {
  const Ref entry = handle->loadRef(formField.offset())->loadRef(entryField.offset());
  return entry ? vmTargetOf(entry) : nullptr;
}

Method* vmTargetOf(Ref memberName) {
  return LowPointer<Method>::fromAddress(memberName->load<uint32_t>(memberField.offset()));
}

}  // namespace jkiln
