#include "tests/support/class_assembler.h"

#include <deque>

#include "tests/support/class_library.h"
#include "tests/support/parts.h"

namespace jkiln::test {

ClassAssembler::ClassAssembler() {
  makeLowParts();
  // Nothing unloads the classes, so they last as long as the process.
  static std::deque<MetadataArena> arenas;
  static std::deque<Loader> loaders;
  loader_ = &loaders.emplace_back(arenas.emplace_back());
}

Class* ClassAssembler::find(std::string_view name) {
  Class* klass = loader_->classes.find(name);
  return klass != nullptr ? klass : assemble(jdkClassBytes(name), {}).klass;
}

AssembledClass ClassAssembler::define(const ClassBuilder& builder,
                                      const std::vector<std::string_view>& interfaces) {
  return assemble(classfile::Allocator::of(loader_->arena()).copyArray<uint8_t>(builder.bytes()), interfaces);
}

AssembledClass ClassAssembler::assemble(classfile::Bytes bytes,
                                        const std::vector<std::string_view>& extraInterfaces) {
  MetadataArena& arena = loader_->arena();
  const auto parsed = classfile::parseClassFile(bytes, {.checkFormat = false, .privileged = true},
                                                classfile::Allocator::of(arena));
  if (!parsed) fatal("{}", parsed.error().message);
  const classfile::ClassFile& file = **parsed;

  std::vector<std::string_view> names = extraInterfaces;
  names.insert(names.end(), file.interfaceNames.begin(), file.interfaceNames.end());
  const std::span<Class*> interfaces = arena.allocateArray<Class*>(names.size());
  for (size_t index = 0; index < names.size(); ++index) {
    interfaces[index] = find(names[index]);
  }
  const Supertypes supertypes{.super = file.superName.empty() ? nullptr : find(file.superName),
                              .interfaces = interfaces};
  const AssembledClass assembled = assembleClass(loader_->space(), arena, file, supertypes);
  loader_->space().enlist(assembled.klass);
  loader_->classes.add(arena, assembled.klass);
  return assembled;
}

}  // namespace jkiln::test
