#include "classfile/class_file.h"

#include <type_traits>

#include "classfile/debug_tables.h"

namespace jkiln::classfile {

static_assert(std::is_trivially_destructible_v<ClassFile>);

std::optional<Bytes> Attributes::find(std::string_view name) const {
  for (const Attribute attribute : *this) {
    if (attribute.name == name) return attribute.content;
  }
  return std::nullopt;
}

std::string_view Attributes::signature() const {
  const Bytes attribute = content("Signature");
  return attribute.size() == 2 ? pool_->utf8(loadU2(attribute.data())) : std::string_view();
}

int Code::lineAt(uint32_t bci) const {
  bci = originalBci(bci);
  int line = kNoLine;
  uint32_t nearestBci = 0;
  // There may be several tables, and their rows may be in any order.
  for (const Attribute attribute : attributes) {
    if (attribute.name != "LineNumberTable") continue;
    for (const LineNumber row : LineNumbers::from(attribute.content)) {
      if (row.startBci == bci) return row.line;
      if (row.startBci < bci && row.startBci >= nearestBci) {
        nearestBci = row.startBci;
        line = row.line;
      }
    }
  }
  return line;
}

std::string_view Code::localName(uint32_t slot, uint32_t bci) const {
  bci = originalBci(bci);
  for (const Attribute attribute : attributes) {
    if (attribute.name != "LocalVariableTable") continue;
    for (const LocalVariable row : LocalVariables::from(attribute.content)) {
      if (row.slot == slot && bci >= row.startBci && bci < row.endBci()) {
        return attributes.pool().utf8(row.nameIndex);
      }
    }
  }
  return {};
}

std::optional<MethodParameters> MethodInfo::parameters() const {
  const std::optional<Bytes> attribute = attributes.find("MethodParameters");
  if (!attribute) return std::nullopt;
  ByteReader reader(*attribute);
  return MethodParameters(reader.take(size_t{4} * reader.u1()));
}

InnerClass InnerClass::decode(const uint8_t* row) {
  return {.innerClassIndex = loadU2(row),
          .outerClassIndex = loadU2(row + 2),
          .nameIndex = loadU2(row + 4),
          .flags = static_cast<uint16_t>(loadU2(row + 6) & kInnerClassFlags)};
}

uint16_t ClassFile::nestHostIndex() const {
  return majorVersion >= kJava11 ? ByteReader(attributes.content("NestHost")).u2() : 0;
}

IndexTable ClassFile::nestMembers() const {
  return majorVersion >= kJava11 ? IndexTable::from(attributes.content("NestMembers")) : IndexTable();
}

std::optional<IndexTable> ClassFile::permittedSubclasses() const {
  if (majorVersion < kJava17) return std::nullopt;
  return attributes.find("PermittedSubclasses").transform(IndexTable::from);
}

std::optional<EnclosingMethod> ClassFile::enclosingMethod() const {
  const Bytes attribute = attributes.content("EnclosingMethod");
  if (majorVersion < kJava5 || attribute.size() != 4) return std::nullopt;
  return EnclosingMethod{.classIndex = loadU2(&attribute[0]), .nameAndTypeIndex = loadU2(&attribute[2])};
}

const FieldInfo* ClassFile::findField(std::string_view fieldName, std::string_view descriptor) const {
  for (const FieldInfo& field : fields) {
    if (field.name == fieldName && field.descriptor == descriptor) return &field;
  }
  return nullptr;
}

const MethodInfo* ClassFile::findMethod(std::string_view methodName, std::string_view descriptor) const {
  for (const MethodInfo& method : methods) {
    if (method.name == methodName && method.descriptor == descriptor) return &method;
  }
  return nullptr;
}

}  // namespace jkiln::classfile
