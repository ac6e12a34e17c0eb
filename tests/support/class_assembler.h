#pragma once

#include <string_view>
#include <vector>

#include "runtime/core/loading/assembly.h"
#include "runtime/model/loader.h"
#include "tests/support/class_builder.h"

namespace jkiln::test {

// A loader without a VM: its classes have layouts and tables, but no mirrors.
class ClassAssembler {
 public:
  ClassAssembler();

  // One that was defined here, or else the JDK's.
  Class* find(std::string_view name);
  AssembledClass define(const ClassBuilder& builder, const std::vector<std::string_view>& interfaces = {});

  Loader& loader() { return *loader_; }

 private:
  AssembledClass assemble(classfile::Bytes bytes, const std::vector<std::string_view>& extraInterfaces);

  Loader* loader_;
};

}  // namespace jkiln::test
