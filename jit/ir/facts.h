#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "jit/ir/ids.h"
#include "runtime/abi/deopt_reason.h"
#include "runtime/abi/direct_call.h"
#include "runtime/abi/linkage.h"
#include "runtime/abi/object_layout.h"

// The compiler's one door to the VM. No question loads or initializes a class, or runs Java code.
namespace jkiln::jit {

// These three describe what never changes.
struct ClassFacts {
  std::string_view name;
  uint16_t flags = 0;
  Shape shape = Shape::Instance;
  classfile::Type elementType = classfile::Type::Void;  // Void unless it is an array.
  uint32_t instanceBytes = 0;
  uint32_t checkOffset = 0;  // See Class::checkOffset.
  bool isPrimary = false;
  bool isLeaf = false;  // It can have no other subtype: a final class, or an array of leaves or primitives.
  bool hasFinalizer = false;

  bool isArray() const { return elementType != classfile::Type::Void; }
  bool isInterface() const { return (flags & classfile::kAccInterface) != 0; }
  bool isAbstract() const { return (flags & classfile::kAccAbstract) != 0; }
};

struct MethodFacts {
  ClassId holder = ClassId::None;
  std::string_view holderName;
  std::string_view name;
  std::string_view descriptor;
  uint16_t flags = 0;
  MethodKind kind = MethodKind::Bytecode;
  uint32_t dispatchIndex = 0;
  classfile::VmAnnotations annotations;
  bool isPrivileged = false;                      // Of the class library itself.
  bool isAltered = false;                         // An agent has changed what it does.
  const classfile::Code* code = nullptr;          // Null if it has none, or is not yet verified.
  const classfile::ConstantPool* pool = nullptr;  // That of `code`.

  bool isStatic() const { return (flags & classfile::kAccStatic) != 0; }
  bool isSynchronized() const { return (flags & classfile::kAccSynchronized) != 0; }
  // As Method::fullName.
  std::string fullName() const;
};

struct FieldFacts {
  ClassId holder = ClassId::None;
  std::string_view name;
  std::string_view descriptor;
  classfile::Type type = classfile::Type::Void;
  uint32_t offset = 0;
  bool isStatic = false;
  bool isFinal = false;
  bool isVolatile = false;
  bool isStable = false;
  // Both hold only as far as assumeNotRewritten does.
  bool isTrustedFinal = false;   // No code writes it once it is initialized.
  bool keepsFirstValue = false;  // What compiled code stores there in a new object may be taken to stay.
};

struct Constant {
  classfile::Type type = classfile::Type::Void;
  int64_t bits = 0;  // As Node::immediate, or an ObjectId.

  ObjectId object() const { return static_cast<ObjectId>(bits); }
};

// See CallLink.
struct CallFacts {
  MethodId method = MethodId::None;
  Dispatch dispatch = Dispatch::Direct;
  uint32_t index = 0;
  ClassId receiverType = ClassId::None;
  bool hasAppendix = false;
  ObjectId appendix = ObjectId::None;
};

// Why the compiler may use what it reads from an object.
enum class Constancy : uint8_t {
  Final,
  Stable,  // It stays as it is, unless it is zero.
  Guess,   // It may change, and the code tests it. Not for a reference.
};

// What the code gains from knowing a number.
enum class Worth : uint8_t {
  Ordinary,
  MoreThanBeingStored,
};

struct BranchCounts {
  uint32_t taken = 0;
  uint32_t notTaken = 0;
};

struct SeenTypes {
  struct Row {
    ClassId klass;
    uint32_t count;
  };

  std::vector<Row> rows;  // The commonest first.
  uint64_t otherCount = 0;
  uint64_t nullCount = 0;
  uint64_t total = 0;                           // With the nulls.
  DeoptReason guess = DeoptReason::ClassGuess;  // That no other class will come.

  bool hasOneClass() const { return rows.size() == 1 && otherCount == 0; }
};

struct FrameState;

// An instruction, in the chain of inlined frames that leads to it.
struct Context {
  MethodId method;
  uint32_t bci;
  const FrameState* callers;
};

// What a survey counts at an instruction. The code store holds these numbers.
enum class Surveyed : uint8_t {
  Ways,     // As branchCounts or switchCounts.
  Turns,    // Of a loop's header: the entries into the loop, and its runs.
  Classes,  // Of a call's receiver.
  Entries,  // Into the code.
};

// What a method has done so far.
struct MethodCounts {
  bool hasProfile = false;  // It has been interpreted.
  uint32_t calls = 0;
  uint32_t loops = 0;
  uint32_t deoptimizations = 0;
  uint32_t compiledBytes = 0;  // 0 if LLVM has made no code of it.
};

class Facts {
 public:
  Facts() = default;
  Facts(const Facts&) = delete;
  Facts& operator=(const Facts&) = delete;
  virtual ~Facts() = default;

  // The references last as long as this object.
  virtual const ClassFacts& about(ClassId klass) = 0;
  virtual const MethodFacts& about(MethodId method) = 0;
  virtual const FieldFacts& about(FieldId field) = 0;

  // Resolution. None, or nothing, if it has not happened yet or has failed.
  virtual ClassId classAt(MethodId from, uint32_t poolIndex) = 0;
  virtual FieldId fieldAt(MethodId from, uint32_t bci) = 0;
  virtual std::optional<CallFacts> callAt(MethodId from, uint32_t bci) = 0;
  virtual std::optional<Constant> constantAt(MethodId from, uint32_t poolIndex) = 0;
  // What a name, as in a Class entry, means to the loader of `from`; to the boot loader if that is None.
  virtual ClassId classNamed(ClassId from, std::string_view name) = 0;
  virtual FieldId fieldNamed(ClassId holder, std::string_view name, std::string_view descriptor) = 0;
  // The instance field of the class or a superclass, or the static field of the class itself.
  virtual FieldId fieldAtOffset(ClassId klass, uint32_t offset, bool isStatic) = 0;

  // Classes.
  virtual bool isInitialized(ClassId klass) = 0;
  virtual bool isSubtype(ClassId klass, ClassId target) = 0;
  virtual ClassId superclassOf(ClassId klass) = 0;
  virtual ClassId componentOf(ClassId array) = 0;
  virtual ClassId arrayOf(ClassId component) = 0;  // None if nothing has needed it yet.
  virtual ClassId primitiveArrayOf(classfile::Type element) = 0;
  virtual ObjectId mirrorOf(ClassId klass) = 0;
  // What a virtual or interface call reaches. None if `receiver` is no subtype of the method's holder.
  virtual MethodId select(ClassId receiver, MethodId resolved) = 0;

  // An answer other than None or false makes the code depend on it.
  // The only class whose instances are instances of `klass`.
  virtual ClassId assumeExactClass(ClassId klass) = 0;
  virtual bool assumeNotOverridden(MethodId method) = 0;
  // That it is neither redefined nor watched by a debugger. Ask before doing its work in any way but by a
  // call.
  virtual bool assumeUnchanged(MethodId method) = 0;
  // That neither reflection nor Unsafe nor JNI changes a final field.
  virtual bool assumeNotRewritten(FieldId field) = 0;
  virtual ObjectId assumeCallSiteTarget(ObjectId callSite) = 0;

  // Objects, none of them null.
  virtual ClassId classOf(ObjectId object) = 0;
  virtual ClassId mirroredClass(ObjectId object) = 0;  // None if it is no java.lang.Class.
  // Nothing for a number that may be a secret, and so must stay out of stored code. The code then loads it.
  virtual std::optional<int32_t> lengthOf(ObjectId array, Worth worth) = 0;
  virtual std::optional<Constant> read(ObjectId object, uint32_t offset, classfile::Type type,
                                       Constancy constancy, Worth worth) = 0;
  virtual MethodId methodOfHandle(ObjectId handle) = 0;
  virtual MethodId methodOfMemberName(ObjectId memberName) = 0;
  virtual DirectCall directCallOf(ObjectId /*entryPoint*/) { return {}; }
  // Once a call of kind InvokeBasic or LinkTo has been resolved.
  virtual MethodHandleOffsets handleOffsets() = 0;

  // The profile. Code is right whatever these say, so they are not recorded.
  virtual MethodCounts historyOf(MethodId method) = 0;
  virtual bool wasReached(MethodId method, uint32_t bci) = 0;
  virtual bool hasFailed(MethodId method, uint32_t bci, DeoptReason reason) = 0;
  virtual BranchCounts branchCounts(MethodId method, uint32_t bci) = 0;
  // One for each row of the table, and then the default's.
  virtual std::vector<uint32_t> switchCounts(MethodId method, uint32_t bci, uint32_t rows) = 0;
  virtual SeenTypes seenTypes(MethodId method, uint32_t bci) = 0;

  // The profile by calling context. By default there is none.

  virtual bool hasFailedIn(const Context& context, DeoptReason reason) {
    return hasFailed(context.method, context.bci, reason);
  }
  // Empty unless a survey of the compiled method has counted there.
  virtual std::vector<uint32_t> surveyedCounts(const Context& /*context*/, Surveyed /*what*/) { return {}; }
  virtual SeenTypes surveyedTypes(const Context& /*context*/) { return {}; }
  // For code of Level::Surveying: the address of so many counters, or for Surveyed::Classes of a TypeProfile.
  // Zero if there are none to be had.
  virtual int32_t newCounters(const Context& /*context*/, Surveyed /*what*/, uint32_t /*count*/) { return 0; }
};

}  // namespace jkiln::jit
