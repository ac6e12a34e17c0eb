#include <vector>

#include <fmt/format.h>

#include "classfile/descriptor.h"
#include "tools/lab/javap/listing.h"

// Flags, descriptors and generic signatures (JVMS 4.7.9.1), as Java's source has them.
namespace jkiln::lab::javap {
namespace {

using namespace classfile;
using Texts = std::vector<std::string>;

struct Flag {
  uint16_t bit;
  std::string_view name;
  std::string_view modifier;
};

constexpr Flag kOfClasses[] = {{kAccPublic, "PUBLIC", "public"},
                               {kAccPrivate, "PRIVATE", "private"},
                               {kAccProtected, "PROTECTED", "protected"},
                               {kAccStatic, "STATIC", "static"},
                               {kAccFinal, "FINAL", "final"},
                               {kAccSuper, "SUPER", ""},
                               {kAccInterface, "INTERFACE", ""},
                               {kAccAbstract, "ABSTRACT", "abstract"},
                               {kAccSynthetic, "SYNTHETIC", ""},
                               {kAccAnnotation, "ANNOTATION", ""},
                               {kAccEnum, "ENUM", ""}};
constexpr Flag kOfFields[] = {{kAccPublic, "PUBLIC", "public"},
                              {kAccPrivate, "PRIVATE", "private"},
                              {kAccProtected, "PROTECTED", "protected"},
                              {kAccStatic, "STATIC", "static"},
                              {kAccFinal, "FINAL", "final"},
                              {kAccVolatile, "VOLATILE", "volatile"},
                              {kAccTransient, "TRANSIENT", "transient"},
                              {kAccSynthetic, "SYNTHETIC", ""},
                              {kAccEnum, "ENUM", ""}};
constexpr Flag kOfMethods[] = {{kAccPublic, "PUBLIC", "public"},
                               {kAccPrivate, "PRIVATE", "private"},
                               {kAccProtected, "PROTECTED", "protected"},
                               {kAccStatic, "STATIC", "static"},
                               {kAccFinal, "FINAL", "final"},
                               {kAccSynchronized, "SYNCHRONIZED", "synchronized"},
                               {kAccBridge, "BRIDGE", ""},
                               {kAccVarargs, "VARARGS", ""},
                               {kAccNative, "NATIVE", "native"},
                               {kAccAbstract, "ABSTRACT", "abstract"},
                               {kAccStrict, "STRICT", "strictfp"},
                               {kAccSynthetic, "SYNTHETIC", ""}};

std::span<const Flag> flagsOf(Owner owner) {
  if (owner == Owner::Class) return kOfClasses;
  if (owner == Owner::Field) return kOfFields;
  return kOfMethods;
}

// A descriptor is a signature too. Nothing checks signatures, so every step uses up some text.
class SignatureReader {
 public:
  explicit SignatureReader(std::string_view text) : rest_(text) {}

  bool isAtEnd() const { return rest_.empty(); }

  bool skip(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string type(int depth = 0) {
    constexpr int kMostDepth = 512;
    if (isAtEnd() || depth > kMostDepth) return std::string(std::exchange(rest_, {}));
    const char first = rest_.front();
    rest_.remove_prefix(1);
    switch (first) {
      case '[': return type(depth + 1) + "[]";
      case '*': return "?";
      case '+': return "? extends " + type(depth + 1);
      case '-': return "? super " + type(depth + 1);
      case 'T':
      case 'L': return classType(depth);
      default: return std::string(typeName(typeOf(first)));
    }
  }

  Texts typesUntil(char last, int depth = 0) {
    Texts types;
    while (!isAtEnd() && !skip(last)) {
      types.push_back(type(depth));
    }
    return types;
  }

  std::string typeParameters() {
    if (!skip('<')) return "";
    Texts parameters;
    while (!isAtEnd() && !skip('>')) {
      const std::string_view name = takeUntil(":");
      Texts bounds;
      while (skip(':')) {
        if (!rest_.starts_with(':')) bounds.push_back(type());
      }
      parameters.push_back(fmt::format("{} extends {}", name, fmt::join(bounds, " & ")));
    }
    return fmt::format("<{}>", fmt::join(parameters, ", "));
  }

 private:
  std::string_view takeUntil(std::string_view stops) {
    const std::string_view text = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(text.size());
    return text;
  }

  std::string classType(int depth) {
    std::string text;
    while (!isAtEnd() && !skip(';')) {
      text += dottedName(takeUntil("<;"));
      if (skip('<')) text += fmt::format("<{}>", fmt::join(typesUntil('>', depth + 1), ", "));
    }
    return text;
  }

  std::string_view rest_;
};

}  // namespace

std::string flagsText(uint16_t flags, Owner owner) {
  Texts names;
  for (const Flag& flag : flagsOf(owner)) {
    if ((flags & flag.bit) != 0) names.push_back(fmt::format("ACC_{}", flag.name));
  }
  return fmt::format("flags: ({:#06x}) {}", flags, fmt::join(names, ", "));
}

std::string modifiersText(uint16_t flags, Owner owner) {
  if (owner == Owner::Class && (flags & kAccInterface) != 0) flags &= ~kAccAbstract;
  std::string text;
  for (const Flag& flag : flagsOf(owner)) {
    if ((flags & flag.bit) != 0 && !flag.modifier.empty()) text.append(flag.modifier).append(" ");
  }
  return text;
}

std::string typeText(std::string_view descriptor, std::string_view signature) {
  return SignatureReader(signature.empty() ? descriptor : signature).type();
}

std::string declarationOf(const ClassFile& file) {
  std::string text = fmt::format("{}{} {}", modifiersText(file.flags, Owner::Class),
                                 file.isInterface() ? "interface" : "class", dottedName(file.name));
  SignatureReader signature(file.attributes.signature());
  const bool isGeneric = !signature.isAtEnd();
  text += signature.typeParameters();
  const std::string super = isGeneric ? signature.type() : dottedName(file.superName);
  const bool showsSuper = isGeneric || (!super.empty() && super != "java.lang.Object");
  if (showsSuper && !file.isInterface()) text += " extends " + super;

  Texts interfaces = signature.typesUntil('\0');
  if (!isGeneric) std::ranges::transform(file.interfaceNames, std::back_inserter(interfaces), dottedName);
  if (interfaces.empty()) return text;
  return fmt::format("{} {} {}", text, file.isInterface() ? "extends" : "implements",
                     fmt::join(interfaces, isGeneric ? ", " : ","));
}

std::string declarationOf(const ClassFile& file, const MethodInfo& method) {
  std::string text = modifiersText(method.flags, Owner::Method);
  if (method.name == "<clinit>") return text + "{};";
  if (file.isInterface() && (method.flags & (kAccAbstract | kAccStatic | kAccPrivate)) == 0)
    text += "default ";

  const std::string_view generic = method.attributes.signature();
  SignatureReader signature(generic.empty() ? method.descriptor : generic);
  if (const std::string parameters = signature.typeParameters(); !parameters.empty())
    text += parameters + " ";
  signature.skip('(');
  Texts parameters = signature.typesUntil(')');
  if ((method.flags & kAccVarargs) != 0 && !parameters.empty() && parameters.back().ends_with("[]")) {
    parameters.back().replace(parameters.back().size() - 2, 2, "...");
  }
  const std::string result = signature.type();
  text += method.isConstructor() ? dottedName(file.name) : fmt::format("{} {}", result, method.name);

  Texts exceptions;
  while (signature.skip('^')) {
    exceptions.push_back(signature.type());
  }
  if (exceptions.empty()) {
    for (const uint16_t index : method.exceptions()) {
      exceptions.push_back(dottedName(file.pool.className(index)));
    }
  }
  return fmt::format("{}({}){}{};", text, fmt::join(parameters, ", "), exceptions.empty() ? "" : " throws ",
                     fmt::join(exceptions, ", "));
}

}  // namespace jkiln::lab::javap
