// Format checks of attributes (JVMS 4.7). Unknown ones are skipped, and so is the content of annotations.

#include <algorithm>
#include <vector>

#include "classfile/format_checker.h"
#include "classfile/instruction.h"

namespace jkiln::classfile {
namespace {

Tag constantTagFor(std::string_view fieldDescriptor) {
  switch (stackType(typeOf(fieldDescriptor))) {
    case Type::Int: return Tag::Integer;
    case Type::Float: return Tag::Float;
    case Type::Long: return Tag::Long;
    case Type::Double: return Tag::Double;
    default: return fieldDescriptor == "Ljava/lang/String;" ? Tag::String : Tag::Invalid;
  }
}

// What identifies a variable within a method's tables. The name's index is in the low 16 bits.
uint64_t keyOf(const LocalVariable& variable) {
  return (uint64_t{variable.startBci} << 48) | (uint64_t{variable.length} << 32) |
         (uint64_t{variable.slot} << 16) | variable.nameIndex;
}

}  // namespace

// The rules for what any class, member or record component may carry, and for the owner's own `singles`.
bool FormatChecker::checkCommonAttributes(const Attributes& attributes,
                                          std::initializer_list<SingleAttribute> singles) {
  size_t count = 0;
  for (auto next = attributes.begin(); next != attributes.end(); ++next) {
    ++count;
    if (!checkIndex(loadU2(next.at), Tag::Utf8)) return false;
    const Attribute attribute = *next;
    if ((attribute.name == "Synthetic" || attribute.name == "Deprecated") && !attribute.content.empty()) {
      return failLength(attribute);
    }
    if (attribute.name == "Signature" && since(kJava5) && !checkSingleIndex(attribute, Tag::Utf8))
      return false;
  }
  if (count < 2) return true;

  for (const std::string_view name : {"Signature", "RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations",
                                      "RuntimeVisibleTypeAnnotations", "RuntimeInvisibleTypeAnnotations"}) {
    if (!checkSingle(attributes, {name, kJava5})) return false;
  }
  return std::ranges::all_of(singles,
                             [&](SingleAttribute single) { return checkSingle(attributes, single); });
}

bool FormatChecker::checkSingle(const Attributes& attributes, SingleAttribute single) {
  if (!since(single.sinceVersion)) return true;
  bool seen = false;
  for (const Attribute attribute : attributes) {
    if (attribute.name != single.name) continue;
    if (seen) return fail("Multiple '{}' attributes", single.name);
    seen = true;
  }
  return true;
}

bool FormatChecker::checkFieldAttributes(const FieldInfo& field) {
  if (!checkCommonAttributes(field.attributes, {})) return false;
  // JVMS 4.7.2: on an instance field it is ignored.
  const std::optional<Bytes> constant =
      field.isStatic() ? field.attributes.find("ConstantValue") : std::nullopt;
  return !constant || (checkSingle(field.attributes, {"ConstantValue", kOldestVersion}) &&
                       checkConstantValue(field, *constant));
}

bool FormatChecker::checkConstantValue(const FieldInfo& field, Bytes attribute) {
  if (attribute.size() != 2) return fail("Invalid ConstantValue field attribute length {}", attribute.size());
  const uint16_t index = field.constantValueIndex;
  if (index == 0) return true;
  if (index >= pool_.size()) return fail("Bad initial value index {} in ConstantValue attribute", index);
  const Tag expected = constantTagFor(field.descriptor);
  if (expected != Tag::Invalid && pool_.is(index, expected)) return true;
  return typeOf(field.descriptor) == Type::Reference ? fail("Bad string initial value")
                                                     : fail("Inconsistent constant value type");
}

bool FormatChecker::checkMethodAttributes(const MethodInfo& method) {
  if (!checkCommonAttributes(method.attributes, {{"Code", kOldestVersion},
                                                 {"MethodParameters", kOldestVersion},
                                                 {"AnnotationDefault", kJava5},
                                                 {"RuntimeVisibleParameterAnnotations", kJava5},
                                                 {"RuntimeInvisibleParameterAnnotations", kJava5}})) {
    return false;
  }
  for (const Attribute attribute : method.attributes) {
    if (attribute.name == "Exceptions" && !checkClassList(attribute)) return false;
    if (attribute.name == "MethodParameters" &&
        attribute.content.size() != 1 + (size_t{4} * ByteReader(attribute.content).u1())) {
      return failLength(attribute);
    }
  }
  return method.code.bytes.empty() || checkCode(method.code);
}

bool FormatChecker::checkCode(const Code& code) {
  for (const Handler& handler : code.handlers) {
    if (handler.startBci >= handler.endBci || handler.endBci > code.size())
      return fail("Illegal exception table range");
    if (handler.handlerBci >= code.size()) return fail("Illegal exception table handler");
    if (handler.catchType != 0 && !pool_.is(handler.catchType, Tag::Class)) {
      return fail("Catch type in exception table has bad constant type");
    }
  }
  for (auto next = code.attributes.begin(); next != code.attributes.end(); ++next) {
    if (!checkIndex(loadU2(next.at), Tag::Utf8)) return false;
    if ((*next).name == "LineNumberTable" && !checkLineNumbers(code, *next)) return false;
  }
  return checkSingle(code.attributes, {"StackMapTable", kJava6}) && checkLocalVariables(code);
}

bool FormatChecker::checkLineNumbers(const Code& code, const Attribute& attribute) {
  if (!checkTableLength(attribute, 4)) return false;
  for (const LineNumber row : LineNumbers::from(attribute.content)) {
    if (row.startBci >= code.size()) return fail("Invalid pc in LineNumberTable");
  }
  return true;
}

bool FormatChecker::checkLocalVariables(const Code& code) {
  std::vector<uint64_t> variables;
  std::vector<uint64_t> genericVariables;
  for (const Attribute attribute : code.attributes) {
    const bool generic = attribute.name == "LocalVariableTypeTable" && since(kJava5);
    if (!generic && attribute.name != "LocalVariableTable") continue;
    if (!checkTableLength(attribute, 10)) return false;
    for (const LocalVariable variable : LocalVariables::from(attribute.content)) {
      if (!checkLocalVariable(code, variable, attribute.name)) return false;
      (generic ? genericVariables : variables).push_back(keyOf(variable));
    }
  }
  if (variables.empty() || !since(kJava5)) return true;

  const auto nameOfKey = [&](uint64_t key) { return pool_.utf8(static_cast<uint16_t>(key)); };
  const auto checkNoDuplicate = [&](std::vector<uint64_t>& keys, std::string_view table) {
    std::ranges::sort(keys);
    const auto duplicate = std::ranges::adjacent_find(keys);
    return duplicate == keys.end() ||
           fail("Duplicated {} attribute entry '{}'", table, nameOfKey(*duplicate));
  };
  if (!checkNoDuplicate(variables, "LocalVariableTable")) return false;
  for (const uint64_t key : genericVariables) {
    if (!std::ranges::binary_search(variables, key)) {
      return fail("LVTT entry for '{}' does not match any LVT entry", nameOfKey(key));
    }
  }
  return checkNoDuplicate(genericVariables, "LocalVariableTypeTable");
}

bool FormatChecker::checkLocalVariable(const Code& code, const LocalVariable& variable,
                                       std::string_view table) {
  if (variable.startBci >= code.size()) return fail("Invalid pc {} in {}", variable.startBci, table);
  if (variable.endBci() > code.size()) return fail("Invalid length {} in {}", variable.length, table);
  if (!checkIndex(variable.nameIndex, Tag::Utf8) || !checkIndex(variable.descriptorIndex, Tag::Utf8))
    return false;
  const std::string_view name = pool_.utf8(variable.nameIndex);
  if (!checkFieldName(name)) return false;

  uint32_t slots = 1;
  if (table == "LocalVariableTable") {
    const std::string_view descriptor = pool_.utf8(variable.descriptorIndex);
    if (!checkFieldDescriptor(name, descriptor)) return false;
    slots = slotCount(typeOf(descriptor));
  }
  return variable.slot + slots <= code.maxLocals || fail("Invalid index {} in {}", variable.slot, table);
}

bool FormatChecker::checkClassAttributes() {
  if (!checkCommonAttributes(file_.attributes, {{"SourceFile", kOldestVersion},
                                                {"SourceDebugExtension", kOldestVersion},
                                                {"InnerClasses", kOldestVersion},
                                                {"EnclosingMethod", kJava5},
                                                {"BootstrapMethods", kJava7},
                                                {"NestHost", kJava11},
                                                {"NestMembers", kJava11},
                                                {"Record", kJava16},
                                                {"PermittedSubclasses", kJava17}})) {
    return false;
  }
  for (const Attribute attribute : file_.attributes) {
    if (!checkClassAttribute(attribute)) return false;
  }
  return checkBootstrapMethods() && checkRecordComponents();
}

bool FormatChecker::checkClassAttribute(const Attribute& attribute) {
  if (attribute.name == "SourceFile") return checkSingleIndex(attribute, Tag::Utf8);
  if (attribute.name == "InnerClasses") return checkInnerClasses(attribute);
  if (attribute.name == "EnclosingMethod" && since(kJava5)) return checkEnclosingMethod(attribute);
  if (attribute.name == "NestMembers" && since(kJava11)) return checkClassList(attribute);
  if (attribute.name == "NestHost" && since(kJava11)) {
    if (file_.attributes.find("NestMembers")) return fail("Conflicting NestMembers and NestHost attributes");
    return checkSingleIndex(attribute, Tag::Class);
  }
  if (attribute.name == "PermittedSubclasses" && since(kJava17)) {
    if ((file_.flags & kAccFinal) != 0) return fail("PermittedSubclasses attribute in final class");
    if (IndexTable::from(attribute.content).empty()) return fail("PermittedSubclasses attribute is empty");
    return checkClassList(attribute);
  }
  return true;
}

bool FormatChecker::checkInnerClasses(const Attribute& attribute) {
  // Before version 49, bytes may follow the table.
  ByteReader reader(attribute.content);
  const InnerClasses table = InnerClasses::read(reader);
  if (since(kJava5) ? !reader.consumedExactly() : reader.truncated()) return failLength(attribute);

  std::vector<uint64_t> rows;
  for (const InnerClass row : table) {
    if (!checkIndex(row.innerClassIndex, Tag::Class)) return false;
    if (row.outerClassIndex != 0 && !checkIndex(row.outerClassIndex, Tag::Class)) return false;
    if (row.nameIndex != 0 && !checkIndex(row.nameIndex, Tag::Utf8)) return false;
    if (pool_.className(row.outerClassIndex).starts_with('[')) {
      return fail("Outer class is an array class in InnerClasses attribute");
    }
    if (row.innerClassIndex == row.outerClassIndex) return fail("Class is both outer and inner class");
    if (!checkClassFlags(row.flags)) return false;
    rows.push_back(std::bit_cast<uint64_t>(row));
  }
  std::ranges::sort(rows);
  return !since(kJava5) || std::ranges::adjacent_find(rows) == rows.end() ||
         fail("Duplicate entry in InnerClasses attribute");
}

bool FormatChecker::checkEnclosingMethod(const Attribute& attribute) {
  const std::optional<EnclosingMethod> enclosing = file_.enclosingMethod();
  if (!enclosing) return failLength(attribute);
  return checkIndex(enclosing->classIndex, Tag::Class) &&
         (enclosing->nameAndTypeIndex == 0 || checkIndex(enclosing->nameAndTypeIndex, Tag::NameAndType));
}

bool FormatChecker::checkBootstrapMethods() {
  for (uint32_t index = 1; index < pool_.size(); ++index) {
    if (pool_.isDynamicRef(index) && pool_.firstIndex(index) >= file_.bootstrapMethods.size()) {
      return fail("{} BootstrapMethods attribute",
                  file_.bootstrapMethods.empty() ? "Missing" : "Short length on");
    }
  }
  for (const BootstrapMethod& method : file_.bootstrapMethods) {
    if (!pool_.is(method.methodHandleIndex, Tag::MethodHandle)) {
      return fail("bootstrap_method_index {} has bad constant type", method.methodHandleIndex);
    }
    for (const uint16_t argument : method.arguments) {
      if (constantType(pool_, argument) == Type::Void)
        return fail("argument_index {} has bad constant type", argument);
    }
  }
  return true;
}

bool FormatChecker::checkRecordComponents() {
  return std::ranges::all_of(file_.recordComponents, [&](const RecordComponent& component) {
    return checkFieldName(component.name) && checkFieldDescriptor(component.name, component.descriptor) &&
           checkCommonAttributes(component.attributes, {});
  });
}

bool FormatChecker::checkClassList(const Attribute& attribute) {
  if (!checkTableLength(attribute, 2)) return false;
  for (const uint16_t index : IndexTable::from(attribute.content)) {
    if (!pool_.is(index, Tag::Class))
      return fail("Invalid constant pool index {} in {} attribute", index, attribute.name);
  }
  return true;
}

bool FormatChecker::checkSingleIndex(const Attribute& attribute, Tag expected) {
  if (attribute.content.size() != 2) return failLength(attribute);
  const uint16_t index = loadU2(attribute.content.data());
  return pool_.is(index, expected) ||
         fail("Invalid constant pool index {} in {} attribute", index, attribute.name);
}

bool FormatChecker::checkTableLength(const Attribute& attribute, size_t rowBytes) {
  return attribute.content.size() == 2 + (rowBytes * ByteReader(attribute.content).u2()) ||
         failLength(attribute);
}

bool FormatChecker::failLength(const Attribute& attribute) {
  return fail("Wrong {} attribute length {}", attribute.name, attribute.content.size());
}

}  // namespace jkiln::classfile
