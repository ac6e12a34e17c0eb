#include <map>
#include <vector>

#include <fmt/format.h>

#include "classfile/debug_tables.h"
#include "classfile/descriptor.h"
#include "tools/lab/javap/listing.h"

namespace jkiln::lab::javap {
namespace {

using namespace classfile;

void listClasses(Listing& out, Bytes content) {
  for (const uint16_t index : IndexTable::from(content)) {
    out.line("{}", constantText(out.pool, index));
  }
}

void listExceptions(Listing& out, Bytes content) {
  std::vector<std::string> names;
  for (const uint16_t index : IndexTable::from(content)) {
    names.push_back(dottedName(out.pool.className(index)));
  }
  out.line("throws {}", fmt::join(names, ", "));
}

void listLineNumbers(Listing& out, Bytes content) {
  for (const LineNumber row : LineNumbers::from(content)) {
    out.line("line {}: {}", row.line, row.startBci);
  }
}

void listLocalVariables(Listing& out, Bytes content) {
  out.line("Start  Length  Slot  Name   Signature");
  for (const LocalVariable row : LocalVariables::from(content)) {
    out.line("{:5} {:7} {:5} {:>5}   {}", row.startBci, row.length, row.slot,
             constantText(out.pool, row.nameIndex), constantText(out.pool, row.descriptorIndex));
  }
}

void listParameters(Listing& out, Bytes content) {
  constexpr uint16_t kAccMandated = 0x8000;
  out.line("{:<30} Flags", "Name");
  for (const MethodParameter row : MethodParameters(content.subspan(content.empty() ? 0 : 1))) {
    out.line("{:<30} {}{}{}", row.nameIndex == 0 ? "<no name>" : constantText(out.pool, row.nameIndex),
             (row.flags & kAccFinal) != 0 ? "final " : "", (row.flags & kAccMandated) != 0 ? "mandated " : "",
             (row.flags & kAccSynthetic) != 0 ? "synthetic" : "");
  }
}

void listInnerClasses(Listing& out, Bytes content) {
  for (const InnerClass row : InnerClasses::from(content)) {
    std::string indices = fmt::format("#{}", row.innerClassIndex);
    std::string names = operandText(out, row.innerClassIndex);
    if (row.nameIndex != 0) {
      indices = fmt::format("#{}= {}", row.nameIndex, indices);
      names = fmt::format("{}={}", constantText(out.pool, row.nameIndex), names);
    }
    if (row.outerClassIndex != 0) {
      indices += fmt::format(" of #{}", row.outerClassIndex);
      names += " of " + operandText(out, row.outerClassIndex);
    }
    out.commented(modifiersText(row.flags, Owner::Class) + indices + ";", names);
  }
}

void listBootstrapMethods(Listing& out, Bytes /*content*/) {
  size_t number = 0;
  for (const BootstrapMethod& method : out.file.bootstrapMethods) {
    out.line("{}: #{} {}", number++, method.methodHandleIndex,
             constantText(out.pool, method.methodHandleIndex));
    out.line("  Method arguments:");
    for (const uint16_t index : method.arguments) {
      out.line("    #{} {}", index, constantText(out.pool, index));
    }
  }
}

void listRecord(Listing& out, Bytes /*content*/) {
  for (const RecordComponent& component : out.file.recordComponents) {
    out.line("{} {};", typeText(component.descriptor, component.attributes.signature()), component.name);
    out.indented([&] {
      out.line("descriptor: {}", component.descriptor);
      // Only the class's own counts, and listing another would never end.
      if (!component.attributes.find("Record")) listAttributes(out, component.attributes);
    });
    out.line("");
  }
}

void listEnclosingMethod(Listing& out, ByteReader reader) {
  const uint16_t holder = reader.u2();
  const uint16_t method = reader.u2();
  out.commented(fmt::format("EnclosingMethod: #{}.#{}", holder, method),
                fmt::format("{}{}{}", dottedName(out.pool.className(holder)), method == 0 ? "" : ".",
                            out.pool.nameAndType(method).name));
}

void listBytes(Listing& out, const Attribute& attribute) {
  constexpr size_t kRowBytes = 16;
  out.line("{}: length = {:#x} (not decoded)", escaped(attribute.name), attribute.content.size());
  for (Bytes rest = attribute.content; !rest.empty(); rest = rest.subspan(std::min(kRowBytes, rest.size()))) {
    out.line("  {:02X}", fmt::join(rest.first(std::min(kRowBytes, rest.size())), " "));
  }
}

const std::map<std::string_view, void (*)(Listing&, Bytes)> kTables = {
    {"BootstrapMethods", listBootstrapMethods}, {"Exceptions", listExceptions},
    {"InnerClasses", listInnerClasses},         {"LineNumberTable", listLineNumbers},
    {"LocalVariableTable", listLocalVariables}, {"LocalVariableTypeTable", listLocalVariables},
    {"MethodParameters", listParameters},       {"NestMembers", listClasses},
    {"PermittedSubclasses", listClasses},       {"Record", listRecord},
};

void listAttribute(Listing& out, const Attribute& attribute, const MethodInfo* method) {
  const std::string_view name = attribute.name;
  const ByteReader reader(attribute.content);
  const uint16_t index = ByteReader(reader).u2();
  if (const auto table = kTables.find(name); table != kTables.end()) {
    return out.section(fmt::format("{}:", name), [&] { table->second(out, attribute.content); });
  }
  if (name == "Code" && method != nullptr) return out.section("Code:", [&] { listCode(out, *method); });
  if (name == "StackMapTable") return listStackMapTable(out, reader);
  if (name == "EnclosingMethod") return listEnclosingMethod(out, reader);
  if (name == "Signature") return out.commented(fmt::format("Signature: #{}", index), out.pool.utf8(index));
  if (name == "SourceFile") return out.line("SourceFile: \"{}\"", constantText(out.pool, index));
  if (name == "ConstantValue" || name == "NestHost") return out.line("{}: {}", name, operandText(out, index));
  if (name == "Deprecated" || name == "Synthetic") return out.line("{}: true", name);
  if (!listAnnotations(out, attribute)) listBytes(out, attribute);
}

}  // namespace

void listAttributes(Listing& out, const Attributes& attributes, const MethodInfo* method) {
  for (const Attribute attribute : attributes) {
    listAttribute(out, attribute, method);
  }
}

}  // namespace jkiln::lab::javap
