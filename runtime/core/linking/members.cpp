#include "runtime/core/linking/members.h"

#include "runtime/core/linking/access.h"
#include "runtime/core/linking/dispatch_tables.h"
#include "runtime/core/linking/signature_polymorphism.h"
#include "runtime/core/loading/dictionary.h"

namespace jkiln {
namespace {

using classfile::ReferenceKind;

constexpr std::string_view kIncompatibleChange = "java/lang/IncompatibleClassChangeError";
constexpr std::string_view kIllegalAccess = "java/lang/IllegalAccessError";
constexpr std::string_view kAbstractMethod = "java/lang/AbstractMethodError";

template <typename... Args>
std::unexpected<LinkError> failure(std::string_view errorClass, fmt::format_string<Args...> format,
                                   Args&&... arguments) {
  return std::unexpected(LinkError{.errorClass = errorClass,
                                   .message = fmt::vformat(format, fmt::make_format_args(arguments...))});
}

std::string readableQuery(const MemberQuery& query) {
  return classfile::readableMethod(query.referenced->name, query.name, query.descriptor);
}

bool isDenied(const MemberQuery& query, Class* holder, uint16_t flags) {
  return query.from != nullptr && query.checkAccess &&
         !isKnownAccessible(query.from, query.referenced, holder, flags);
}

std::unexpected<LinkError> denial(const MemberQuery& query, Class* holder, uint16_t flags,
                                  std::string_view member) {
  const bool isPrivate = (flags & classfile::kAccPrivate) != 0;
  auto result = failure(kIllegalAccess, "class {} tried to access {}{}{}{} ({})", query.from->javaName(),
                        (flags & classfile::kAccAbstract) != 0 ? "abstract " : "",
                        (flags & classfile::kAccProtected) != 0 ? "protected " : "",
                        isPrivate ? "private " : "", member, describeOrigins(query.from, holder));
  if (isPrivate) {
    result.error().message += describeRejectedNest(query.from) + describeRejectedNest(holder);
    result.error().privateHolder = holder;
  }
  return result;
}

// The name of a class on which the two loaders disagree.
std::optional<std::string_view> violatedConstraint(const MemberQuery& query, const Class* holder) {
  if (query.from == nullptr || !query.constrainLoaders) return std::nullopt;
  return the<Dictionary>().constrainLoaders(query.from->loader, holder->loader, query.descriptor);
}

std::unexpected<LinkError> absence(const MemberQuery& query) {
  constexpr std::string_view kError = "java/lang/NoSuchMethodError";
  const bool isConstructor = query.name == "<init>";
  for (const Class* super = query.referenced->super; isConstructor && super != nullptr;
       super = super->super) {
    if (super->findMethod(query.name, query.descriptor) == nullptr) continue;
    return failure(kError, "{}: method 'void <init>({})' not found", query.referenced->javaName(),
                   classfile::readableParameters(query.descriptor));
  }
  return failure(kError, "'{}'", readableQuery(query));
}

Linked<Method*> findMethod(const MemberQuery& query) {
  Method* method = findSignaturePolymorphic(query.referenced, query.name);
  const bool isPolymorphic = method != nullptr;
  if (!isPolymorphic) method = lookUpMethod(query.referenced, query.name, query.descriptor);
  if (method == nullptr) return absence(query);

  // JLS 10.7: the clone method of an array is public.
  const bool isArrayClone = query.referenced->isArray() && query.name == "clone";
  if (!isArrayClone && isDenied(query, method->holder, method->flags())) {
    return denial(query, method->holder, method->flags(), fmt::format("method '{}'", readableMethod(method)));
  }
  if (isPolymorphic) return specializeIfPrimitive(method, query.descriptor);

  const Class* holder = method->holder;
  if (const auto typeName = violatedConstraint(query, holder)) {
    return failure(
        "java/lang/LinkageError",
        "loader constraint violation: when resolving {}method '{}' the class loader {} of the current "
        "class, {}, and the class loader {} for the method's defining class, {}, have different Class "
        "objects for the type {} used in the signature ({}; {})",
        query.referenced->isInterface() ? "interface " : "", readableQuery(query),
        query.from->loader->description(), query.from->name, holder->loader->description(), holder->name,
        *typeName, describeOriginAndParent(query.from), describeOriginAndParent(holder));
  }
  return method;
}

CallLink linkDirectly(Method* method) {
  return {.method = method, .hasReceiver = !method->isStatic(), .argumentSlots = method->argumentSlots};
}

std::string describeConflict(const InterfaceMethods& found) {
  return fmt::format("Conflicting default methods: {}.{} {}.{}", found.concrete->holder->name,
                     found.concrete->name(), found.rival->holder->name, found.rival->name());
}

// The selection that invokespecial makes (JVMS 6.5), which needs no receiver.
Linked<CallLink> linkSpecial(const MemberQuery& query, Method* resolved) {
  Class* from = query.from;
  if (resolved->info->isConstructor()) return linkDirectly(resolved);

  const Class* start = query.referenced;
  if (from != nullptr && from != start && !from->isMagicAccessor) {
    if (!start->isInterface()) {
      if (from->isSubtypeOf(start)) start = from->super;
    } else if (std::ranges::find(from->interfaces, start) == from->interfaces.end()) {
      return failure(kIncompatibleChange,
                     "Interface method reference: '{}', is in an indirect superinterface of {}",
                     readableQuery(query), from->javaName());
    }
  }
  Method* method = start == query.referenced ? resolved : lookUpMethod(start, query.name, query.descriptor);
  if (method->isStatic()) {
    return failure(kIncompatibleChange, "Expected instance not static method '{}'", readableQuery(query));
  }
  if (method->holder->isInterface() && method->holder != start) {
    const InterfaceMethods found = findMaximallySpecific(start, MethodKey(*method));
    if (found.rival != nullptr) return failure(kIncompatibleChange, "{}", describeConflict(found));
  }
  if (method->isAbstract()) return failure(kAbstractMethod, "'{}'", readableQuery(query));

  CallLink link = linkDirectly(method);
  link.isSpecial = true;
  // The verifier lets any reference pass for an interface.
  if (from != nullptr && from->isInterface()) link.receiverType = from;
  return link;
}

}  // namespace

std::string readableMethod(const Method* method) {
  return classfile::readableMethod(method->holder->name, method->name(), method->descriptor());
}

Linked<Field*> linkField(const MemberQuery& query) {
  Field* field = lookUpField(query.referenced, query.name, query.descriptor);
  if (field == nullptr) return failure("java/lang/NoSuchFieldError", "{}", query.name);

  Class* holder = field->holder;
  if (isDenied(query, holder, field->info->flags)) {
    return denial(query, holder, field->info->flags,
                  fmt::format("field {}.{}", holder->javaName(), query.name));
  }
  if (const auto typeName = violatedConstraint(query, holder)) {
    return failure(
        "java/lang/LinkageError",
        "loader constraint violation: when resolving field \"{0}\" of type {1}, the class loader {2} "
        "of the current class, {3}, and the class loader {4} for the field's defining {5}, {6}, have "
        "different Class objects for type {1} ({7}; {8})",
        query.name, classfile::dottedName(*typeName), query.from->loader->description(),
        query.from->javaName(), holder->loader->description(), describeKind(holder), holder->javaName(),
        describeOriginAndParent(query.from), describeOriginAndParent(holder));
  }
  return field;
}

CallLink linkVirtually(Method* method) {
  CallLink link = linkDirectly(method);
  if (method->dispatchIndex == kNoDispatchIndex || method->isFinal() || method->holder->isFinal()) {
    return link;
  }
  link.dispatch = method->holder->isInterface() ? Dispatch::Interface : Dispatch::Virtual;
  link.index = method->dispatchIndex;
  return link;
}

Linked<CallLink> linkCall(const MemberQuery& query, ReferenceKind kind) {
  if (kind == ReferenceKind::InvokeVirtual && query.referenced->isInterface()) {
    return failure(kIncompatibleChange, "Found interface {}, but class was expected",
                   query.referenced->javaName());
  }
  if (kind == ReferenceKind::InvokeInterface && !query.referenced->isInterface()) {
    return failure(kIncompatibleChange, "Found class {}, but interface was expected",
                   query.referenced->javaName());
  }
  const Linked<Method*> found = findMethod(query);
  if (!found) return std::unexpected(found.error());
  Method* method = *found;

  if (kind == ReferenceKind::InvokeStatic) {
    if (method->isStatic()) return linkDirectly(method);
    return failure(kIncompatibleChange, "Expected static method '{}'", readableMethod(method));
  }
  if (method->isStatic()) {
    return failure(
        kIncompatibleChange, "{} method '{}'",
        kind == ReferenceKind::InvokeVirtual ? "Expecting non-static" : "Expected instance not static",
        readableMethod(method));
  }
  if (kind == ReferenceKind::InvokeSpecial || kind == ReferenceKind::NewInvokeSpecial) {
    return linkSpecial(query, method);
  }

  CallLink link = linkVirtually(method);
  if (kind == ReferenceKind::InvokeInterface) link.receiverType = query.referenced;
  return link;
}

Thrown throwBadReceiver(Thread& thread, const CallLink& link, Class* receiver) {
  if (link.isSpecial) {
    return throwFormatted(thread, kIllegalAccess,
                          "Receiver class {} must be the current class or a subtype of interface {}",
                          receiver->javaName(), link.receiverType->javaName());
  }
  return throwFormatted(thread, kIncompatibleChange, "Class {} does not implement the requested interface {}",
                        receiver->javaName(), link.receiverType->javaName());
}

Thrown throwUncallable(Thread& thread, Method* method, Class* receiver) {
  if (receiver == nullptr) return throwFormatted(thread, kAbstractMethod, "'{}'", readableMethod(method));
  if (method->kind == MethodKind::ConflictingDefaults) {
    return throwNew(thread, kIncompatibleChange,
                    describeConflict(findMaximallySpecific(receiver, MethodKey(*method))));
  }
  if (method->kind == MethodKind::Inaccessible) {
    return throwFormatted(thread, kIllegalAccess, "'{}'",
                          classfile::readableMethod(receiver->name, method->name(), method->descriptor()));
  }
  return throwFormatted(
      thread, kAbstractMethod,
      "Receiver class {} does not define or inherit an implementation of the resolved method "
      "'abstract {} {}({})' of {} {}.",
      receiver->javaName(), classfile::readableType(classfile::returnDescriptor(method->descriptor())),
      method->name(), classfile::readableParameters(method->descriptor()), describeKind(method->holder),
      method->holder->javaName());
}

}  // namespace jkiln
