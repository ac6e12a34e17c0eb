#include "tests/jit/fake_facts.h"

#include <algorithm>

namespace jkiln::jit {

FakeFacts::FakeFacts() {
  using classfile::Type;
  constexpr std::string_view kObject = "java/lang/Object";
  classes_ = {
      {.facts = {.name = kObject, .instanceBytes = 8, .checkOffset = 0, .isPrimary = true}},
      {.facts = {.name = "Point", .instanceBytes = 24, .checkOffset = 4, .isPrimary = true},
       .super = kObject},
      {.facts = {.name = "Pixel", .instanceBytes = 24, .checkOffset = 8, .isPrimary = true},
       .super = "Point",
       .interface = "Drawable"},
      {.facts = {.name = "Drawable", .flags = classfile::kAccInterface}, .super = kObject},
      {.facts = {.name = "[I", .shape = Shape::PrimitiveArray, .elementType = Type::Int, .isLeaf = true},
       .super = kObject},
      {.facts = {.name = "[J", .shape = Shape::PrimitiveArray, .elementType = Type::Long, .isLeaf = true},
       .super = kObject},
      {.facts = {.name = "[LPoint;", .shape = Shape::ReferenceArray, .elementType = Type::Reference},
       .super = kObject,
       .component = "Point"},
  };
  const ClassId point = classNamed({}, "Point");
  fields_ = {
      {.holder = point, .name = "x", .descriptor = "I", .type = Type::Int, .offset = 8},
      {.holder = point, .name = "y", .descriptor = "I", .type = Type::Int, .offset = 12},
      {.holder = point, .name = "next", .descriptor = "LPoint;", .type = Type::Reference, .offset = 16},
      {.holder = point,
       .name = "id",
       .descriptor = "I",
       .type = Type::Int,
       .offset = 20,
       .keepsFirstValue = true},
  };
}

FieldId FakeFacts::fieldNamed(std::string_view name) {
  return static_cast<FieldId>(std::ranges::find(fields_, name, &FieldFacts::name) - fields_.begin() + 1);
}

ClassId FakeFacts::classNamed(ClassId /*from*/, std::string_view name) {
  const auto row =
      std::ranges::find_if(classes_, [&](const ClassRow& other) { return other.facts.name == name; });
  return row == classes_.end() ? ClassId::None : static_cast<ClassId>(row - classes_.begin() + 1);
}

bool FakeFacts::isSubtype(ClassId klass, ClassId target) {
  for (; klass != ClassId::None; klass = superclassOf(klass)) {
    if (klass == target || rowOf(klass).interface == about(target).name) return true;
  }
  return false;
}

}  // namespace jkiln::jit
