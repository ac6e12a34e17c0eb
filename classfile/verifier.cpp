#include "classfile/verifier.h"

#include "classfile/verification/method_context.h"
#include "classfile/verification/static_constraints.h"
#include "classfile/verification/type_checker.h"
#include "classfile/verification/type_inference.h"

namespace jkiln::classfile {
namespace {

enum class Algorithm : uint8_t { TypeChecking, TypeInference };

std::expected<void, VerifyError> verifyMethods(const ClassFile& file, TypeRelations& relations,
                                               Algorithm algorithm) {
  for (const MethodInfo& method : file.methods) {
    if (method.code.bytes.empty()) continue;
    MethodContext context(file, method, relations);
    const InstructionStarts starts = checkStaticConstraints(context);
    if (context.failed()) return context.result();
    if (algorithm == Algorithm::TypeChecking) {
      verifyByTypeChecking(context, starts);
    } else {
      verifyByTypeInference(context);
    }
    if (context.failed()) return context.result();
  }
  return {};
}

}  // namespace

std::expected<void, VerifyError> verifyClass(const ClassFile& file, ClassHierarchy& hierarchy) {
  TypeRelations relations(file, hierarchy);
  if (file.majorVersion >= kJava6) {
    auto result = verifyMethods(file, relations, Algorithm::TypeChecking);
    // JVMS 4.10: tools of version 50's time changed code without updating its stack maps.
    if (result || file.majorVersion > kJava6 || relations.hasFailed()) return result;
  }
  return verifyMethods(file, relations, Algorithm::TypeInference);
}

}  // namespace jkiln::classfile
