#include "classfile/class_writer.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "classfile/access_flags.h"

namespace jkiln::classfile {

namespace {

constexpr uint32_t kMagic = 0xCAFEBABE;

template <typename T>
void put(std::string& bytes, std::type_identity_t<T> value) {
  const T swapped = std::byteswap(value);
  bytes.append(reinterpret_cast<const char*>(&swapped), sizeof swapped);
}

// The opcodes of loads, stores and returns come in this order of types.
Op forType(Op ofInt, Type type) {
  const size_t distance = std::string_view("IJFDL").find(descriptorChar(stackType(type)));
  return static_cast<Op>(std::to_underlying(ofInt) + distance);
}

}  // namespace

ClassWriter::ClassWriter(uint16_t majorVersion, uint16_t flags, std::string name)
    : majorVersion_(majorVersion), flags_(flags), name_(std::move(name)) {}

uint16_t ClassWriter::entry(Tag tag, std::string_view content) {
  const auto [known, isNew] =
      indices_.try_emplace(static_cast<char>(tag) + std::string(content), pool_.count);
  if (isNew) {
    pool_.bytes += known->first;
    pool_.count += tag == Tag::Long ? 2 : 1;
  }
  return known->second;
}

uint16_t ClassWriter::utf8(std::string_view text) {
  isTooLarge_ |= text.size() > UINT16_MAX;
  std::string content;
  put<uint16_t>(content, text.size());
  return entry(Tag::Utf8, content.append(text));
}

uint16_t ClassWriter::naming(Tag tag, std::string_view text) {
  std::string content;
  put<uint16_t>(content, utf8(text));
  return entry(tag, content);
}

uint16_t ClassWriter::pair(Tag tag, uint16_t first, uint16_t second) {
  std::string content;
  put<uint16_t>(content, first);
  put<uint16_t>(content, second);
  return entry(tag, content);
}

uint16_t ClassWriter::member(Tag tag, const MemberSymbol& symbol) {
  const uint16_t holder = naming(Tag::Class, symbol.holder);
  const uint16_t name = utf8(symbol.name);
  return pair(tag, holder, pair(Tag::NameAndType, name, utf8(symbol.descriptor)));
}

void ClassWriter::addInterface(std::string_view name) {
  ++interfaces_.count;
  put<uint16_t>(interfaces_.bytes, naming(Tag::Class, name));
}

void ClassWriter::beginMember(Section& section, uint16_t flags, std::string_view name,
                              std::string_view descriptor) {
  ++section.count;
  put<uint16_t>(section.bytes, flags);
  put<uint16_t>(section.bytes, utf8(name));
  put<uint16_t>(section.bytes, utf8(descriptor));
}

void ClassWriter::addField(uint16_t flags, std::string_view name, std::string_view descriptor) {
  beginMember(fields_, flags, name, descriptor);
  put<uint16_t>(fields_.bytes, 0);  // Attributes.
}

void ClassWriter::addMethod(uint16_t flags, std::string_view name, std::string_view descriptor,
                            const CodeWriter& code) {
  const uint32_t slots = argumentSlots(descriptor) + ((flags & kAccStatic) != 0 ? 0 : 1);
  // So that every branch reaches.
  isTooLarge_ |= code.bytes_.size() > INT16_MAX || slots > kMaxArgumentSlots;
  std::string attribute;
  put<uint16_t>(attribute, code.maxStack_);
  put<uint16_t>(attribute, std::max(code.maxLocals_, slots));
  put<uint32_t>(attribute, code.bytes_.size());
  attribute += code.bytes_;
  put<uint16_t>(attribute, 0);  // Handlers.
  put<uint16_t>(attribute, 0);  // Attributes.

  beginMember(methods_, flags, name, descriptor);
  put<uint16_t>(methods_.bytes, 1);
  put<uint16_t>(methods_.bytes, utf8("Code"));
  put<uint32_t>(methods_.bytes, attribute.size());
  methods_.bytes += attribute;
}

std::optional<std::string> ClassWriter::finish() {
  const uint16_t self = naming(Tag::Class, name_);
  const uint16_t super = naming(Tag::Class, "java/lang/Object");
  std::string file;
  const auto putSection = [&](const Section& section) {
    isTooLarge_ |= section.count > UINT16_MAX;
    put<uint16_t>(file, section.count);
    file += section.bytes;
  };
  put<uint32_t>(file, kMagic);
  put<uint16_t>(file, 0);
  put<uint16_t>(file, majorVersion_);
  putSection(pool_);
  put<uint16_t>(file, flags_);
  put<uint16_t>(file, self);
  put<uint16_t>(file, super);
  putSection(interfaces_);
  putSection(fields_);
  putSection(methods_);
  putSection({});  // Attributes.
  if (isTooLarge_) return std::nullopt;
  return file;
}

void CodeWriter::add(Op op, uint16_t operand) {
  add(op);
  put<uint16_t>(bytes_, operand);
}

void CodeWriter::accessLocal(Op ofInt, Type type, uint32_t slot) {
  owner_.isTooLarge_ |= slot > UINT8_MAX;
  maxLocals_ = std::max(maxLocals_, slot + slotCount(type));
  constexpr uint32_t kShortForms = 4;
  const Op op = forType(ofInt, type);
  if (slot < kShortForms) {
    const uint32_t first = std::to_underlying(ofInt == Op::ILoad ? Op::ILoad0 : Op::IStore0);
    return add(
        static_cast<Op>(first + (std::to_underlying(op) - std::to_underlying(ofInt)) * kShortForms + slot));
  }
  add(op);
  put<uint8_t>(bytes_, slot);
}

void CodeWriter::returnValue(Type type) { add(type == Type::Void ? Op::Return : forType(Op::IReturn, type)); }

void CodeWriter::pushInt(int16_t value) {
  if (value >= -1 && value <= 5) return add(static_cast<Op>(std::to_underlying(Op::IConst0) + value));
  add(Op::SiPush, value);
}

void CodeWriter::pushLong(int64_t value) {
  std::string content;
  put<int64_t>(content, value);
  add(Op::Ldc2W, owner_.entry(Tag::Long, content));
}

void CodeWriter::pushString(std::string_view text) { add(Op::LdcW, owner_.naming(Tag::String, text)); }

void CodeWriter::pushClass(std::string_view className) { useClass(Op::LdcW, className); }

void CodeWriter::useClass(Op op, std::string_view className) {
  add(op, owner_.naming(Tag::Class, className));
}

void CodeWriter::useField(Op op, const MemberSymbol& field) { add(op, owner_.member(Tag::Fieldref, field)); }

void CodeWriter::invoke(Op op, const MemberSymbol& method) {
  add(op, owner_.member(method.isOfInterface ? Tag::InterfaceMethodref : Tag::Methodref, method));
  if (op != Op::InvokeInterface) return;
  put<uint8_t>(bytes_, argumentSlots(method.descriptor) + 1);
  put<uint8_t>(bytes_, 0);
}

size_t CodeWriter::branch(Op op) {
  const size_t bci = bytes_.size();
  add(op, 0);
  return bci;
}

void CodeWriter::land(size_t branch) {
  std::string distance;
  put<uint16_t>(distance, bytes_.size() - branch);
  bytes_.replace(branch + 1, distance.size(), distance);
}

}  // namespace jkiln::classfile
