#include "tests/support/class_library.h"

#include "classfile/instruction.h"
#include "classfile/reference_map.h"
#include "classfile/subroutines.h"

namespace jkiln::test {
namespace {

using namespace classfile;

std::string_view packageOf(std::string_view name) {
  const size_t slash = name.rfind('/');
  return name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// The map must call a local a reference exactly where the code loads it as one.
bool agreesWithLoads(const ReferenceMap& map, const Code& code) {
  for (uint32_t bci = 0; bci < code.size(); ++bci) {
    if (!map.isReachable(bci)) continue;
    const Instruction instruction = decode(code.bytes, bci);
    if (!isLocalLoad(instruction.op)) continue;
    const SlotKind kind = map.at(bci).local(instruction.index);
    if (kind == SlotKind::Dead || (kind == SlotKind::Reference) != (instruction.op == Op::ALoad))
      return false;
  }
  return true;
}

}  // namespace

const ModuleImage& jdkImage() {
  static const ModuleImage image = ModuleImage::open(JKILN_JDK_HOME "/lib/modules").value();
  return image;
}

Bytes jdkClassBytes(std::string_view name) {
  static ScratchArena arena;
  const auto resource = jdkImage().findClass(jdkImage().moduleOfPackage(packageOf(name)), name);
  return resource ? jdkImage().read(*resource, arena.allocator()).value() : Bytes();
}

// As a loader does, it wants the superclass first: so no chain of superclasses is a cycle.
std::expected<const ClassFile*, ParseError> ClassLibrary::define(Bytes bytes) {
  auto file = parseClassFile(allocator().copyArray(bytes), {}, allocator());
  if (file && find((*file)->name) == nullptr && find((*file)->superName) != nullptr)
    classes_[(*file)->name] = *file;
  return file;
}

std::expected<void, VerifyError> ClassLibrary::verify(const ClassFile& file) {
  current_ = &file;
  requests_.clear();
  return verifyClass(file, *this);
}

ClassHierarchy::LoadedClass ClassLibrary::load(std::string_view name) {
  requests_.emplace_back(name);
  return loaded(find(name));
}

bool ClassLibrary::isInCurrentPackage(LoadedClass other) {
  return packageOf(other.file->name) == packageOf(current_->name);
}

// A class under test may be a second parse of one that is known, so the name decides identity.
ClassHierarchy::LoadedClass ClassLibrary::loaded(const ClassFile* file) {
  if (file == nullptr) return {};
  const ClassFile* known = find(file->name);
  return {.file = file, .handle = const_cast<ClassFile*>(known != nullptr ? known : file)};
}

const ClassFile* ClassLibrary::find(std::string_view name) {
  if (const auto known = classes_.find(name); known != classes_.end()) return known->second;
  const Bytes bytes = jdkClassBytes(name);
  if (bytes.empty()) return nullptr;
  const ClassFile* file = parseClassFile(bytes, {.checkFormat = false}, allocator()).value();
  return classes_[file->name] = file;
}

std::string findUnmappableMethod(const ClassFile& file) {
  ScratchArena arena;
  for (const MethodInfo& method : file.methods) {
    if (method.code.bytes.empty()) continue;
    const auto code =
        usesSubroutines(method.code) ? inlineSubroutines(method.code, arena.allocator()) : method.code;
    const ReferenceMap* map =
        code ? ReferenceMap::build(method, *code, file.pool, arena.allocator()) : nullptr;
    if (map == nullptr || !agreesWithLoads(*map, *code))
      return readableMethod(file.name, method.name, method.descriptor);
  }
  return {};
}

}  // namespace jkiln::test
