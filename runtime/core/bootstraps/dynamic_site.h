#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "classfile/class_writer.h"
#include "runtime/core/linking/linking.h"
#include "runtime/model/runtime_pool.h"

namespace jkiln {

// A method's descriptor, resolved.
struct Signature {
  std::string_view descriptor;
  std::vector<Class*> parameters;
  Class* result = nullptr;
};

// An invokedynamic that the VM is linking by itself. The caller's class keeps alive every class that it
// names.
class DynamicSite {
 public:
  DynamicSite(Thread& thread, const RuntimePool& from, std::string_view name, Signature type,
              classfile::IndexTable arguments)
      : thread(thread), from(from), name(name), type(std::move(type)), arguments(arguments) {}

  Class* caller() const { return from.holder; }
  const classfile::ConstantPool& pool() const { return from.symbols(); }
  // Whether the static argument is there, and is such an entry.
  bool has(size_t argument, classfile::Tag tag) const {
    return argument < arguments.size() && pool().is(arguments[argument], tag);
  }

  // For a class beside the caller.
  classfile::ClassWriter newClass(std::string_view suffix) const;
  // The class's last method, which the site comes to call. Reflection does not show it.
  static void addEntry(classfile::ClassWriter& writer, std::string_view descriptor,
                       const classfile::CodeWriter& code);
  // Both define a hidden class and initialize it. Null if it is too large, or its name is taken.
  Throws<Class*> defineNestmate(classfile::ClassWriter& writer) const;
  Throws<Class*> defineInLibrary(classfile::ClassWriter& writer) const;
  // A call of the class's entry. Null for no class.
  const CallLink* linkTo(Class* klass, Ref appendix = {}) const;

  Thread& thread;
  const RuntimePool& from;
  const std::string_view name;
  const Signature type;
  const classfile::IndexTable arguments;  // The static ones.
};

// As for a MethodType.
Throws<Signature> resolveSignature(Thread& thread, Class* from, std::string_view descriptor);
classfile::ClassWriter newSyntheticClass(std::string name);
// "Ljava/lang/String;".
std::string descriptorOf(const Class* klass);

// Each is as linkKnownCallSite, and lies in a file of its own.
Throws<const CallLink*> linkLambda(const DynamicSite& site);
Throws<const CallLink*> linkLambdaWithFlags(const DynamicSite& site);
Throws<const CallLink*> linkConcatenation(const DynamicSite& site);
Throws<const CallLink*> linkRecordMethod(const DynamicSite& site);
Throws<const CallLink*> linkTypeSwitch(const DynamicSite& site);

}  // namespace jkiln
