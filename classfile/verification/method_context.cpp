#include "classfile/verification/method_context.h"

#include <utility>

#include <fmt/core.h>

#include "classfile/opcodes.h"

namespace jkiln::classfile {

VerificationType MethodContext::caughtType(uint16_t catchType) const {
  return VerificationType::ofClass(catchType == 0 ? kThrowableName : pool().className(catchType));
}

TypeFrame MethodContext::entryFrame() const {
  TypeFrame frame;
  frame.thisIsUninitialized = method_.isConstructor() && file_.name != kObjectName;
  if (!method_.isStatic()) {
    frame.locals.push_back(frame.thisIsUninitialized ? VerificationType::Kind::UninitializedThis
                                                     : currentType());
  }
  for (const std::string_view parameter : Parameters(method_.descriptor)) {
    appendSlots(frame.locals, VerificationType::ofDescriptor(parameter));
  }
  return frame;
}

void MethodContext::fail(std::string_view problem, std::string_view reason) {
  if (failed()) return;
  const Bytes code = method_.code.bytes;
  const std::string_view opName =
      bci_ < code.size() && code[bci_] < kOpCount ? nameOf(Op{code[bci_]}) : "<illegal>";
  std::string message = fmt::format("{}\nException Details:\n  Location:\n    {}.{}{} @{}: {}\n", problem,
                                    file_.name, method_.name, method_.descriptor, bci_, opName);
  if (!reason.empty()) message += fmt::format("  Reason:\n    {}\n", reason);
  error_ = {.kind = VerifyError::Kind::Verify, .message = std::move(message)};
}

void MethodContext::failLimit(std::string_view what, size_t limit) {
  fail("Method is too complex to verify", fmt::format("It passes the limit of {} {}.", limit, what));
}

void MethodContext::failFormat(std::string_view problem) {
  if (failed()) return;
  error_ = {.kind = VerifyError::Kind::ClassFormat,
            .message = fmt::format("{} in method '{}'", problem,
                                   readableMethod(file_.name, method_.name, method_.descriptor))};
}

void MethodContext::failAssignment(std::string_view problem, VerificationType actual, std::string_view place,
                                   std::string_view expected) {
  fail(problem, fmt::format("Type {} (current frame, {}) is not assignable to {}", actual.toString(), place,
                            expected));
}

std::expected<void, VerifyError> MethodContext::result() const {
  if (relations_.hasFailed()) {
    return std::unexpected(VerifyError{
        .kind = VerifyError::Kind::HierarchyFailed,
        .message = fmt::format("Cannot load {} to verify {}", relations_.unloadableClass(), file_.name)});
  }
  if (error_) return std::unexpected(*error_);
  return {};
}

}  // namespace jkiln::classfile
