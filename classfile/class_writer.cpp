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

void skipMember(ByteReader& reader) {
  reader.skip(3 * sizeof(uint16_t));  // Its flags, name and descriptor.
  for (uint16_t attributes = reader.u2(); attributes != 0; --attributes) {
    reader.skip(sizeof(uint16_t));
    reader.skip(reader.u4());
  }
}

}  // namespace

ClassWriter::ClassWriter(uint16_t majorVersion, uint16_t flags, std::string name)
    : majorVersion_(majorVersion), flags_(flags), name_(std::move(name)) {}

ClassWriter::ClassWriter(const ClassFile& original)
    : original_(&original),
      majorVersion_(original.majorVersion),
      flags_(original.flags),
      name_(original.name),
      pool_{original.pool.size(), std::string(asText(original.poolBytes))} {
  ByteReader reader({original.poolBytes.end(), original.bytes.end()});
  reader.skip(3 * sizeof(uint16_t));  // Its flags, itself and its superclass.
  interfaces_.count = reader.u2();
  interfaces_.bytes = asText(reader.take(interfaces_.count * sizeof(uint16_t)));
  for (Section* section : {&fields_, &methods_}) {
    section->count = reader.u2();
    const uint8_t* start = reader.position();
    for (uint32_t left = section->count; left != 0; --left) {
      if (section == &methods_) methodOffsets_.push_back(reader.position() - start);
      skipMember(reader);
    }
    section->bytes = asText({start, reader.position()});
  }
  attributes_.count = reader.u2();
  attributes_.bytes = asText(reader.take(reader.remaining()));
}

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

void ClassWriter::addNativeMethod(uint16_t flags, std::string_view name, std::string_view descriptor) {
  beginMember(methods_, flags | kAccNative, name, descriptor);
  put<uint16_t>(methods_.bytes, 0);  // Attributes.
}

void ClassWriter::changeMethod(const MethodInfo& method, uint16_t flags, std::string_view name) {
  std::string start;
  put<uint16_t>(start, flags);
  put<uint16_t>(start, utf8(name));
  methods_.bytes.replace(methodOffsets_[&method - original_->methods.data()], start.size(), start);
}

std::optional<std::string> ClassWriter::finish() {
  const bool isNew = original_ == nullptr;
  const uint16_t self = isNew ? naming(Tag::Class, name_) : original_->thisClassIndex;
  const uint16_t super = isNew ? naming(Tag::Class, "java/lang/Object") : original_->superClassIndex;
  std::string file;
  const auto putSection = [&](const Section& section) {
    isTooLarge_ |= section.count > UINT16_MAX;
    put<uint16_t>(file, section.count);
    file += section.bytes;
  };
  put<uint32_t>(file, kMagic);
  put<uint16_t>(file, isNew ? 0 : original_->minorVersion);
  put<uint16_t>(file, majorVersion_);
  putSection(pool_);
  put<uint16_t>(file, flags_);
  put<uint16_t>(file, self);
  put<uint16_t>(file, super);
  putSection(interfaces_);
  putSection(fields_);
  putSection(methods_);
  putSection(attributes_);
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
