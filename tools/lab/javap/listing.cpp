#include "tools/lab/javap/listing.h"

#include "classfile/modified_utf8.h"

namespace jkiln::lab::javap {
namespace {

using namespace classfile;

void addHeader(Listing& out) {
  const ClassFile& file = out.file;
  size_t attributeCount = 0;
  for ([[maybe_unused]] const Attribute attribute : file.attributes) {
    ++attributeCount;
  }
  out.line("minor version: {}", file.minorVersion);
  out.line("major version: {}", file.majorVersion);
  out.line("{}", flagsText(file.flags, Owner::Class));
  out.commented(fmt::format("this_class: #{}", file.thisClassIndex),
                constantText(out.pool, file.thisClassIndex));
  if (file.superClassIndex == 0) {
    out.line("super_class: #0");
  } else {
    out.commented(fmt::format("super_class: #{}", file.superClassIndex),
                  constantText(out.pool, file.superClassIndex));
  }
  out.line("interfaces: {}, fields: {}, methods: {}, attributes: {}", file.interfaceNames.size(),
           file.fields.size(), file.methods.size(), attributeCount);
}

void addField(Listing& out, const FieldInfo& field) {
  out.line("{}{} {};", modifiersText(field.flags, Owner::Field),
           typeText(field.descriptor, field.attributes.signature()), field.name);
  out.indented([&] {
    out.line("descriptor: {}", field.descriptor);
    out.line("{}", flagsText(field.flags, Owner::Field));
    listAttributes(out, field.attributes);
  });
  out.line("");
}

void addMethod(Listing& out, const MethodInfo& method) {
  out.section(declarationOf(out.file, method), [&] {
    out.line("descriptor: {}", method.descriptor);
    out.line("{}", flagsText(method.flags, Owner::Method));
    listAttributes(out, method.attributes, &method);
  });
}

}  // namespace

void Listing::addLine(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  text_.append(text.empty() ? 0 : 2 * depth_, ' ').append(text).append("\n");
}

std::string Listing::text() const { return toStandardUtf8(text_); }

std::string listClass(const ClassFile& file) {
  Listing out(file);
  out.section(declarationOf(file), [&] { addHeader(out); });
  out.section("Constant pool:", [&] { listConstantPool(out); });
  out.section("{", [&] {
    for (const FieldInfo& field : file.fields) {
      addField(out, field);
    }
    for (const MethodInfo& method : file.methods) {
      if (&method != &file.methods.front()) out.line("");
      addMethod(out, method);
    }
  });
  out.line("}}");
  listAttributes(out, file.attributes);
  return out.text();
}

std::string listMethod(const ClassFile& file, const MethodInfo& method) {
  Listing out(file);
  addMethod(out, method);
  return out.text();
}

}  // namespace jkiln::lab::javap
