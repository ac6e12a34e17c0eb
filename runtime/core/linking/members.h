#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "classfile/constant_pool.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/lookup.h"

// Resolving a field or method of a class that is already resolved (JVMS 5.4.3.2 to 5.4.3.4). These functions
// load nothing and throw nothing, so instructions, method handles and the compiler all share them.
namespace jkiln {

struct LinkError {
  std::string_view errorClass;
  std::string message;
  Class* privateHolder = nullptr;  // Access was denied, but might be given once this class's nest is known.
};

template <typename T>
using Linked = std::expected<T, LinkError>;

struct MemberQuery {
  Class* from = nullptr;  // Null for a trusted lookup, which makes neither of the two checks.
  Class* referenced = nullptr;
  std::string_view name;
  std::string_view descriptor;
  bool checkAccess = true;
  bool constrainLoaders = true;
};

Linked<Field*> linkField(const MemberQuery& query);
// `kind` is one of the five that invoke. For a signature-polymorphic method that the library
// has to link, the result's method is the declared one.
Linked<CallLink> linkCall(const MemberQuery& query, classfile::ReferenceKind kind);

// The link of a virtual or interface call of `method`, without a receiverType.
CallLink linkVirtually(Method* method);

// The value of `attempt()`, a Linked, or its error as an exception.
template <typename Attempt>
auto linkOrThrow(Thread& thread, Class* from, Attempt attempt)
    -> Throws<typename decltype(attempt())::value_type> {
  auto result = attempt();
  if (!result && result.error().privateHolder != nullptr) {
    TRY(areNestmates(thread, from, result.error().privateHolder));
    result = attempt();
  }
  if (!result) return throwNew(thread, result.error().errorClass, result.error().message);
  return *result;
}

// "void p.C.run(int)".
std::string readableMethod(const Method* method);

}  // namespace jkiln
