#include "runtime/core/bootstraps/lambda.h"

#include <algorithm>

#include "runtime/core/bootstraps/conversions.h"
#include "runtime/core/linking/members.h"
#include "runtime/core/linking/signature_polymorphism.h"
#include "runtime/core/loading/known_loading.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/library/class_object.h"

namespace jkiln {

namespace {

using classfile::ReferenceKind;
using classfile::Tag;
using classfile::Type;

constinit const KnownClass serializableClass("java/io/Serializable");

// Of LambdaMetafactory.altMetafactory.
constexpr int32_t kIsSerializable = 1;
constexpr int32_t kHasMarkers = 2;
constexpr int32_t kHasBridges = 4;

bool isVoid(const Class* type) { return type->type == Type::Void; }

// Reads a site's static arguments in their order, and then checks the rules of LambdaMetafactory.
class LambdaReader {
 public:
  explicit LambdaReader(const DynamicSite& site) : site_(site), lambda_{.interfaces = {site.type.result}} {}

  Throws<bool> readFirstThree() {
    if (!site_.has(0, Tag::MethodType) || !site_.has(1, Tag::MethodHandle) || !site_.has(2, Tag::MethodType))
      return false;
    lambda_.methodTypes.push_back(TRY(takeMethodType()));
    if (!TRY(takeImplementation())) return false;
    lambda_.dynamicType = TRY(takeMethodType());
    return true;
  }

  Throws<bool> readFlagged() {
    const int32_t flags = takeNumber();
    if (flags < 0) return false;
    lambda_.isSerializable = (flags & kIsSerializable) != 0;
    for (int32_t count = (flags & kHasMarkers) != 0 ? takeNumber() : 0; count != 0; --count) {
      if (count < 0 || !site_.has(next_, Tag::Class)) return false;
      Class* marker = TRY(resolveClass(site_.thread, site_.from, take()));
      if (std::ranges::count(lambda_.interfaces, marker) == 0) lambda_.interfaces.push_back(marker);
    }
    for (int32_t count = (flags & kHasBridges) != 0 ? takeNumber() : 0; count != 0; --count) {
      if (count < 0 || !site_.has(next_, Tag::MethodType)) return false;
      Signature bridge = TRY(takeMethodType());
      if (std::ranges::count(lambda_.methodTypes, bridge.descriptor, &Signature::descriptor) != 0)
        return false;
      lambda_.methodTypes.push_back(std::move(bridge));
    }
    return true;
  }

  Throws<const CallLink*> link() {
    if (next_ != site_.arguments.size() || site_.name.starts_with('<') || !typesAgree() ||
        !std::ranges::all_of(lambda_.interfaces, &Class::isInterface) || !TRY(settleSerialization()))
      return nullptr;
    classfile::ClassWriter writer = writeLambdaClass(site_, lambda_);
    Class* klass = TRY(site_.defineNestmate(writer));
    if (klass == nullptr || !site_.type.parameters.empty()) return site_.linkTo(klass);
    return site_.linkTo(klass, TRY(allocateInstance(site_.thread, klass)));
  }

 private:
  uint16_t take() { return site_.arguments[next_++]; }
  // Negative if there is none.
  int32_t takeNumber() { return site_.has(next_, Tag::Integer) ? site_.pool().intValue(take()) : -1; }

  Throws<Signature> takeMethodType() {
    return resolveSignature(site_.thread, site_.caller(), site_.pool().methodType(take()));
  }

  // False unless an instruction of a nestmate does just what the handle would.
  Throws<bool> takeImplementation() {
    const auto [kind, memberIndex] = site_.pool().methodHandle(take());
    if (kind < ReferenceKind::InvokeVirtual) return false;
    const classfile::MemberRef member = site_.pool().memberRef(memberIndex);
    Class* caller = site_.caller();
    Class* referenced = TRY(resolveClass(site_.thread, site_.from, member.classIndex));
    const bool isOfInterface = site_.pool().is(memberIndex, Tag::InterfaceMethodref);
    if (referenced->isArray() || isOfInterface != referenced->isInterface()) return false;
    const MemberQuery query{
        .from = caller, .referenced = referenced, .name = member.name, .descriptor = member.descriptor};
    const Method* method =
        TRY(linkOrThrow(site_.thread, caller, [&] { return linkCall(query, kind); })).method;
    const bool isProtected = (method->flags() & classfile::kAccProtected) != 0;
    const bool isOwnPrivate = referenced == caller && method->holder == caller && method->isPrivate();
    if (isSignaturePolymorphic(method) || method->has(classfile::VmAnnotation::CallerSensitive) ||
        (isProtected && method->holder->package != caller->package) ||
        (kind == ReferenceKind::InvokeSpecial && !isOwnPrivate))
      return false;

    lambda_.implementation = {member.className, member.name, member.descriptor, isOfInterface};
    lambda_.kind = kind;
    isInherited_ = method->holder != referenced;
    Signature& type = lambda_.implementationType;
    type = TRY(resolveSignature(site_.thread, caller, member.descriptor));
    if (kind == ReferenceKind::NewInvokeSpecial) type.result = referenced;
    if (hasReceiver()) type.parameters.insert(type.parameters.begin(), referenced);
    return true;
  }

  bool hasReceiver() const {
    return lambda_.kind != ReferenceKind::InvokeStatic && lambda_.kind != ReferenceKind::NewInvokeSpecial;
  }

  bool typesAgree() const {
    const std::vector<Class*>& captured = site_.type.parameters;
    const Signature& dynamic = lambda_.dynamicType;
    const Signature& target = lambda_.implementationType;
    if (target.parameters.size() != captured.size() + dynamic.parameters.size()) return false;
    for (size_t index = 0; index < target.parameters.size(); ++index) {
      const bool isCaptured = index < captured.size();
      const Class* given = isCaptured ? captured[index] : dynamic.parameters[index - captured.size()];
      const Class* wanted = target.parameters[index];
      const bool fits = index == 0 && hasReceiver() ? isAssignable(given, wanted)
                        : isCaptured                ? given == wanted
                                                    : adaptsStrictly(given, wanted);
      if (!fits) return false;
    }
    return std::ranges::all_of(lambda_.methodTypes, [&](const Signature& type) {
      return std::ranges::equal(dynamic.parameters, type.parameters, isAssignable) &&
             resultsAgree(type.result);
    });
  }

  bool resultsAgree(const Class* declared) const {
    const Class* dynamic = lambda_.dynamicType.result;
    const Class* given = lambda_.implementationType.result;
    if (isVoid(dynamic) || isVoid(declared)) return dynamic == declared;
    return !isVoid(given) && adaptsLoosely(given, dynamic) && isAssignable(dynamic, declared);
  }

  // The serial form names the implementation as a handle reveals it, which is plain only for a static method.
  Throws<bool> settleSerialization() {
    Class* serializable = TRY(loadKnown(site_.thread, serializableClass));
    const bool isDeclared = std::ranges::any_of(
        lambda_.interfaces, [&](const Class* interface) { return interface->isSubtypeOf(serializable); });
    if (!lambda_.isSerializable) return !isDeclared;
    if (!isDeclared) lambda_.interfaces.push_back(serializable);
    return lambda_.kind == ReferenceKind::InvokeStatic && !isInherited_ && site_.name != "writeReplace";
  }

  const DynamicSite& site_;
  Lambda lambda_;
  size_t next_ = 0;
  bool isInherited_ = false;
};

}  // namespace

Throws<const CallLink*> linkLambda(const DynamicSite& site) {
  LambdaReader reader(site);
  if (!TRY(reader.readFirstThree())) return nullptr;
  return reader.link();
}

Throws<const CallLink*> linkLambdaWithFlags(const DynamicSite& site) {
  LambdaReader reader(site);
  if (!TRY(reader.readFirstThree()) || !TRY(reader.readFlagged())) return nullptr;
  return reader.link();
}

}  // namespace jkiln
