#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "classfile/access_flags.h"
#include "classfile/allocator.h"
#include "classfile/attributes.h"
#include "classfile/bytes.h"
#include "classfile/code.h"
#include "classfile/constant_pool.h"

// A class file, parsed in place: every view points into the caller's bytes, which must outlive it. Names are
// in internal form ("java/lang/String") and modified UTF-8. All of it is trivially destructible.
namespace jkiln::classfile {

// The major versions at which a rule changes.
inline constexpr uint16_t kOldestVersion = 45;
inline constexpr uint16_t kJava5 = 49;
inline constexpr uint16_t kJava6 = 50;
inline constexpr uint16_t kJava7 = 51;
inline constexpr uint16_t kJava8 = 52;
inline constexpr uint16_t kJava9 = 53;
inline constexpr uint16_t kJava11 = 55;
inline constexpr uint16_t kJava12 = 56;
inline constexpr uint16_t kJava16 = 60;
inline constexpr uint16_t kJava17 = 61;

// The annotations by which the JDK's own classes instruct the VM.
enum class VmAnnotation : uint8_t {
  ForceInline,
  DontInline,
  Hidden,
  CallerSensitive,
  IntrinsicCandidate,
  LambdaFormCompiled,
  InjectedProfile,
  ReservedStackAccess,
  Scoped,
  Stable,
  Contended,
  ValueBased,
  ChangesCurrentThread,
};

class VmAnnotations {
 public:
  bool has(VmAnnotation annotation) const { return (bits_ & bit(annotation)) != 0; }
  void add(VmAnnotation annotation) { bits_ |= bit(annotation); }

 private:
  static uint16_t bit(VmAnnotation annotation) { return uint16_t{1} << static_cast<unsigned>(annotation); }

  uint16_t bits_ = 0;
};

struct FieldInfo {
  std::string_view name;
  std::string_view descriptor;
  Attributes attributes;  // Gives the signature and annotations.
  uint16_t flags = 0;
  uint16_t constantValueIndex = 0;  // Non-zero only for a static field with a ConstantValue.
  VmAnnotations vmAnnotations;

  bool isStatic() const { return (flags & kAccStatic) != 0; }
};

struct MethodParameter {
  uint16_t nameIndex;  // A Utf8 entry, or 0. Unchecked: reflection reports a bad one.
  uint16_t flags;

  static MethodParameter decode(const uint8_t* row) {
    return {.nameIndex = loadU2(row), .flags = loadU2(row + 2)};
  }
};
using MethodParameters = Table<MethodParameter, 4, MethodParameter::decode>;

struct MethodInfo {
  std::string_view name;
  std::string_view descriptor;
  Code code;
  Attributes attributes;  // Gives the signature and annotations.
  uint16_t flags = 0;
  VmAnnotations vmAnnotations;

  bool isStatic() const { return (flags & kAccStatic) != 0; }
  bool isConstructor() const { return name == "<init>"; }
  // The Class entries of the throws clause.
  IndexTable exceptions() const { return IndexTable::from(attributes.content("Exceptions")); }
  std::optional<MethodParameters> parameters() const;
};

struct BootstrapMethod {
  uint16_t methodHandleIndex;
  IndexTable arguments;
};

struct InnerClass {
  uint16_t innerClassIndex;
  uint16_t outerClassIndex;  // 0 for a local or anonymous class.
  uint16_t nameIndex;        // 0 for an anonymous class.
  uint16_t flags;

  static InnerClass decode(const uint8_t* row);
};
using InnerClasses = Table<InnerClass, 8, InnerClass::decode>;

struct EnclosingMethod {
  uint16_t classIndex;
  uint16_t nameAndTypeIndex;  // 0 inside an initializer.
};

struct RecordComponent {
  std::string_view name;
  std::string_view descriptor;
  Attributes attributes;  // Gives the signature and annotations.
};

struct ClassFile {
  Bytes bytes;
  ConstantPool pool;
  Bytes poolBytes;  // Its entries, as the file has them.
  uint16_t minorVersion = 0;
  uint16_t majorVersion = 0;
  uint16_t flags = 0;
  uint16_t thisClassIndex = 0;
  uint16_t superClassIndex = 0;
  VmAnnotations vmAnnotations;
  bool isRecord = false;  // It has a Record attribute.

  std::string_view name;
  std::string_view superName;  // Empty for java/lang/Object.
  std::span<const std::string_view> interfaceNames;
  std::span<const FieldInfo> fields;
  std::span<const MethodInfo> methods;
  std::string_view sourceFile;  // Empty if absent.
  std::span<const BootstrapMethod> bootstrapMethods;
  std::span<const RecordComponent> recordComponents;
  Attributes attributes;  // Gives the signature and annotations.

  bool isInterface() const { return (flags & kAccInterface) != 0; }

  // These return Class entries. An attribute that is newer than the file's version counts as absent.
  uint16_t nestHostIndex() const;  // 0 if absent.
  IndexTable nestMembers() const;
  std::optional<IndexTable> permittedSubclasses() const;  // Present if the class is sealed.

  InnerClasses innerClasses() const { return InnerClasses::from(attributes.content("InnerClasses")); }
  std::optional<EnclosingMethod> enclosingMethod() const;

  // Linear searches; null if there is none.
  const FieldInfo* findField(std::string_view fieldName, std::string_view descriptor) const;
  const MethodInfo* findMethod(std::string_view methodName, std::string_view descriptor) const;
};

struct ParseOptions {
  // Names the class in errors until the file's own name is known. The caller compares it with the result's.
  std::string_view expectedName;
  uint16_t newestMajorVersion = kJava17;
  bool previewEnabled = false;
  // All of JVMS 4.8. Without it, as for trusted boot classes, the parser checks only what keeps reads in
  // bounds.
  bool checkFormat = true;
  // Reads VmAnnotations: for classes of the boot and platform loaders.
  bool privileged = false;
};

struct ParseError {
  // ClassFormatError, UnsupportedClassVersionError, and the NoClassDefFoundError for a module-info.class.
  enum class Kind : uint8_t { ClassFormat, UnsupportedVersion, NotAClass };

  Kind kind;
  std::string message;
};

// The result and its tables are placed in `allocator`.
std::expected<const ClassFile*, ParseError> parseClassFile(Bytes bytes, const ParseOptions& options,
                                                           Allocator allocator);

}  // namespace jkiln::classfile
