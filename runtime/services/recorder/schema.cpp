#include "runtime/services/recorder/schema.h"

#include <algorithm>

#include "runtime/library/release.h"

namespace jkiln::jfr {

namespace {

using classfile::ByteReader;

std::string_view readText(ByteReader& reader) {
  const classfile::Bytes bytes = reader.take(reader.u2());
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void skipTexts(ByteReader& reader, size_t count) {
  for (; count != 0; --count) {
    readText(reader);
  }
}

bool readFlag(ByteReader& reader) { return reader.u1() != 0; }

Type::Kind kindOf(std::string_view name) {
  if (name == "boolean" || name == "byte") return Type::Kind::Byte;
  if (name == "float") return Type::Kind::Float;
  if (name == "double") return Type::Kind::Double;
  if (name == "java.lang.String") return Type::Kind::Text;
  return name.contains('.') ? Type::Kind::Record : Type::Kind::Number;
}

}  // namespace

std::unique_ptr<Schema> Schema::parse(classfile::Bytes bytes) {
  auto schema = std::make_unique<Schema>();
  ByteReader reader(bytes);
  for (uint32_t left = reader.u4(); left != 0 && !reader.truncated(); --left) {
    schema->readType(reader);
  }
  return reader.consumedExactly() ? std::move(schema) : nullptr;
}

// A field may name a type that is described later.
Type& Schema::typeNamed(std::string_view name) {
  Type& type = types_[name];
  type.name = name;
  type.kind = kindOf(name);
  return type;
}

void Schema::readType(ByteReader& reader) {
  std::vector<TypeField> declared;
  for (uint32_t left = reader.u4(); left != 0 && !reader.truncated(); --left) {
    TypeField& field = declared.emplace_back(readText(reader));
    field.type = &typeNamed(readText(reader));
    skipTexts(reader, 2);  // The label and the description.
    field.isConstant = readFlag(reader);
    reader.skip(2);        // Whether it is an array, and unsigned.
    skipTexts(reader, 3);  // The annotations, the transition and the relation.
    reader.skip(1);        // Whether it is experimental.
  }
  Type& type = typeNamed(readText(reader));
  skipTexts(reader, 3);  // The label, the description and the category.
  const bool hasThread = readFlag(reader);
  const bool hasStackTrace = readFlag(reader);
  const bool hasDuration = readFlag(reader);
  const bool isPeriodic = !readText(reader).empty();
  reader.skip(2);  // Whether it has a cutoff, and a throttle.
  skipTexts(reader, jdkRelease().hasEventLevels ? 1 : 0);
  reader.skip(jdkRelease().hasInternalEvents ? 2 : 1);  // Whether it is experimental, and internal.
  reader.skip(sizeof(uint32_t));                        // The upper half of the id.
  type.id = reader.u4();
  const bool isEvent = readFlag(reader);
  reader.skip(1);  // Whether it is a relation.

  if (isEvent) {
    type.recordsStackTrace = hasStackTrace && !isPeriodic;
    type.fields.push_back({"startTime", &typeNamed("long")});
    if (hasDuration && !isPeriodic) type.fields.push_back({"duration", &typeNamed("long")});
    if (hasThread) type.fields.push_back({"eventThread", &typeNamed("java.lang.Thread"), true});
    if (type.recordsStackTrace)
      type.fields.push_back({"stackTrace", &typeNamed("jdk.types.StackTrace"), true});
  }
  std::ranges::copy(declared, std::back_inserter(type.fields));
  byId_[type.id] = &type;
}

const Type* Schema::find(std::string_view name) const {
  const auto found = types_.find(name);
  return found != types_.end() ? &found->second : nullptr;
}

const Type* Schema::find(uint64_t id) const {
  const auto found = byId_.find(id);
  return found != byId_.end() ? found->second : nullptr;
}

}  // namespace jkiln::jfr
