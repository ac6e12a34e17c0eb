#include "tests/support/class_builder.h"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "classfile/instruction.h"
#include "runtime/model/class.h"

namespace jkiln::test {
namespace {

using namespace classfile;
using Words = std::vector<std::string>;

void put(ByteVector& out, uint64_t value, int byteCount) {
  while (byteCount-- > 0) {
    out.push_back(static_cast<uint8_t>(value >> (8 * byteCount)));
  }
}

void append(ByteVector& out, Bytes bytes) { out.insert(out.end(), bytes.begin(), bytes.end()); }

Words split(std::string_view text, char separator) {
  Words words;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(separator));
    if (!word.empty()) words.emplace_back(word);
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return words;
}

[[noreturn]] void reject(const char* role, const std::string& word) {
  std::fprintf(stderr, "ClassBuilder: unknown %s '%s'\n", role, word.c_str());
  std::abort();
}

}  // namespace

class ClassBuilder::Assembler {
 public:
  using Labels = std::map<std::string, uint32_t>;

  // The first of two passes, which finds the labels, has none to give.
  Assembler(ClassBuilder& builder, std::string_view code, const Labels* labels)
      : builder_(builder), known_(labels) {
    for (const std::string& statement : split(code, ',')) {
      const Words words = split(statement, ' ');
      if (words.empty()) continue;
      if (words[0].ends_with(':')) {
        labels_[words[0].substr(0, words[0].size() - 1)] = here();
      } else if (words[0].starts_with('.')) {
        directive(words);
      } else {
        instruction(words);
      }
    }
  }

  const Labels& labels() const { return labels_; }

  ByteVector codeAttribute() {
    ByteVector out;
    put(out, maxStack_, 2);
    put(out, maxLocals_, 2);
    put(out, code_.size(), 4);
    append(out, code_);
    handlers_.appendTo(out);
    Section attributes;
    for (const auto& [name, table] :
         {std::pair("StackMapTable", &frames_), std::pair("LineNumberTable", &lines_)}) {
      ByteVector content;
      table->appendTo(content);
      if (table->count > 0) builder_.addAttribute(attributes, name, content);
    }
    attributes.appendTo(out);
    return out;
  }

 private:
  void directive(const Words& words) {
    if (words[0] == ".limits") {
      maxStack_ = std::stoi(words[1]);
      maxLocals_ = std::stoi(words[2]);
    } else if (words[0] == ".catch") {
      ByteVector& row = handlers_.addRow();
      for (int i = 1; i <= 3; ++i) {
        put(row, label(words[i]), 2);
      }
      put(row, words.size() > 4 ? builder_.named(Tag::Class, words[4]) : 0, 2);
    } else if (words[0] == ".frame") {
      frame(words);
    } else if (words[0] == ".line") {
      put(lines_.addRow(), (here() << 16) | std::stoi(words[1]), 4);
    } else if (words[0] == ".bytes") {
      for (size_t i = 1; i < words.size(); ++i) {
        put(code_, std::stoi(words[i]), 1);
      }
    } else {
      reject("directive", words[0]);
    }
  }

  void frame(const Words& words) {
    constexpr uint8_t kFullFrame = 255;
    ByteVector& row = frames_.addRow();
    put(row, kFullFrame, 1);
    put(row, here() - std::exchange(afterLastFrame_, here() + 1), 2);
    const auto slash = std::ranges::find(words, "/");
    for (const auto& types : {std::span(words.begin() + 1, slash), std::span(slash + 1, words.end())}) {
      put(row, types.size(), 2);
      for (const std::string& type : types) {
        putVerificationType(row, type);
      }
    }
  }

  void putVerificationType(ByteVector& out, const std::string& type) {
    const Words items = {"top", "I", "F", "D", "J", "null", "this"};
    const auto item = static_cast<size_t>(std::ranges::find(items, type) - items.begin());
    const bool uninitialized = type.starts_with('@');
    put(out, uninitialized ? item + 1 : item, 1);
    if (item == items.size())
      put(out, uninitialized ? label(type.substr(1)) : builder_.named(Tag::Class, type), 2);
  }

  void instruction(const Words& words) {
    const auto* info = std::ranges::find(kOps, words[0], &OpInfo::name);
    if (info == kOps.end()) reject("instruction", words[0]);
    const uint32_t bci = here();
    const bool hasLocal = info->operands == Operands::Local || info->operands == Operands::LocalInt8;
    const int localBytes = hasLocal && std::stoi(words[1]) > UINT8_MAX ? 2 : 1;
    if (localBytes == 2) put(code_, std::to_underlying(Op::Wide), 1);
    put(code_, std::to_underlying(info->op), 1);

    switch (info->operands) {
      case Operands::None:
      case Operands::Wide: break;
      case Operands::Int8: return put(code_, std::stoi(words[1]), 1);
      case Operands::Int16: return put(code_, std::stoi(words[1]), 2);
      case Operands::Local: return put(code_, std::stoi(words[1]), localBytes);
      case Operands::LocalInt8:
        put(code_, std::stoi(words[1]), localBytes);
        return put(code_, std::stoi(words[2]), localBytes);
      case Operands::Pool8: return put(code_, poolOperand(info->op, words), 1);
      case Operands::Pool16: return put(code_, poolOperand(info->op, words), 2);
      case Operands::Pool16Count:
        put(code_, poolOperand(info->op, words), 2);
        return put(code_, (argumentSlots(words[3]) + 1) << 8, 2);
      case Operands::Pool16Dimensions:
        put(code_, poolOperand(info->op, words), 2);
        return put(code_, std::stoi(words[2]), 1);
      case Operands::ArrayType: return put(code_, std::string_view("    ZCFDBSIJ").find(words[1]), 1);
      case Operands::Offset16: return put(code_, label(words[1]) - bci, 2);
      case Operands::Offset32: return put(code_, label(words[1]) - bci, 4);
      case Operands::TableSwitch:
      case Operands::LookupSwitch: return switchOperands(info->op, bci, words);
    }
  }

  void switchOperands(Op op, uint32_t bci, const Words& words) {
    code_.resize((bci + 4) & ~3U);
    const bool dense = op == Op::TableSwitch;
    const size_t firstCase = dense ? 3 : 2;
    const size_t caseWords = words.size() - firstCase;
    put(code_, label(words[firstCase - 1]) - bci, 4);
    if (dense) put(code_, std::stoi(words[1]), 4);
    put(code_, dense ? std::stoi(words[1]) + caseWords - 1 : caseWords / 2, 4);
    for (size_t i = firstCase; i < words.size(); ++i) {
      put(code_, dense || i % 2 == 1 ? label(words[i]) - bci : std::stoi(words[i]), 4);
    }
  }

  uint16_t poolOperand(Op op, const Words& words) {
    if (isFieldAccess(op) || isInvoke(op)) {
      const Tag methodTag = op == Op::InvokeInterface ? Tag::InterfaceMethodref : Tag::Methodref;
      const uint16_t holder = builder_.named(Tag::Class, words[1]);
      const uint16_t name = builder_.utf8(words[2]);
      return builder_.pair(isInvoke(op) ? methodTag : Tag::Fieldref, holder,
                           builder_.pair(Tag::NameAndType, name, builder_.utf8(words[3])));
    }
    if (op > Op::Ldc2W) return builder_.named(Tag::Class, words[1]);
    if (std::isalpha(words[1][0]) != 0) return builder_.named(Tag::String, words[1]);
    ByteVector number;
    put(number, std::stoll(words[1]), op == Op::Ldc2W ? 8 : 4);
    return builder_.constant(op == Op::Ldc2W ? Tag::Long : Tag::Integer, number);
  }

  uint32_t here() const { return static_cast<uint32_t>(code_.size()); }

  uint32_t label(const std::string& name) const {
    if (known_ == nullptr) return 0;
    if (!known_->contains(name)) reject("label", name);
    return known_->at(name);
  }

  ClassBuilder& builder_;
  const Labels* known_;
  Labels labels_;
  uint16_t maxStack_ = 8;
  uint16_t maxLocals_ = 8;
  uint32_t afterLastFrame_ = 0;
  ByteVector code_;
  Section handlers_;
  Section frames_;
  Section lines_;
};

ClassBuilder::ClassBuilder(std::string_view name, uint16_t version, std::string_view superName,
                           uint16_t flags)
    : version_(version) {
  put(header_, flags, 2);
  put(header_, named(Tag::Class, name), 2);
  put(header_, named(Tag::Class, superName), 2);
  put(header_, 0, 2);  // No interfaces.
}

ClassBuilder& ClassBuilder::field(uint16_t flags, std::string_view name, std::string_view descriptor) {
  ByteVector& row = fields_.addRow();
  for (const uint16_t value : {flags, utf8(name), utf8(descriptor), uint16_t{0}}) {
    put(row, value, 2);
  }
  return *this;
}

ClassBuilder& ClassBuilder::method(uint16_t flags, std::string_view name, std::string_view descriptor,
                                   std::string_view code) {
  ByteVector& row = methods_.addRow();
  for (const uint16_t value : {flags, utf8(name), utf8(descriptor)}) {
    put(row, value, 2);
  }
  Section attributes;
  if (!code.empty()) {
    const Assembler firstPass(*this, code, nullptr);
    addAttribute(attributes, "Code", Assembler(*this, code, &firstPass.labels()).codeAttribute());
  }
  attributes.appendTo(row);
  return *this;
}

ClassBuilder& ClassBuilder::attribute(std::string_view name, const ByteVector& content) {
  addAttribute(attributes_, name, content);
  return *this;
}

ByteVector ClassBuilder::bytes() const {
  ByteVector out;
  put(out, 0xCAFEBABE, 4);
  put(out, version_, 4);
  pool_.appendTo(out);
  append(out, header_);
  for (const Section* section : {&fields_, &methods_, &attributes_}) {
    section->appendTo(out);
  }
  return out;
}

ByteVector& ClassBuilder::Section::addRow() {
  ++count;
  return rows;
}

void ClassBuilder::Section::appendTo(ByteVector& out) const {
  put(out, count, 2);
  append(out, rows);
}

uint16_t ClassBuilder::constant(Tag tag, const ByteVector& content) {
  ByteVector entry = {std::to_underlying(tag)};
  append(entry, content);
  const auto [found, added] = poolIndices_.try_emplace(entry, pool_.count);
  if (added) append(pool_.addRow(), entry);
  if (added && tag == Tag::Long) pool_.addRow();
  return found->second;
}

uint16_t ClassBuilder::utf8(std::string_view text) {
  ByteVector content;
  put(content, text.size(), 2);
  append(content, asBytes(text));
  return constant(Tag::Utf8, content);
}

uint16_t ClassBuilder::named(Tag tag, std::string_view text) {
  ByteVector content;
  put(content, utf8(text), 2);
  return constant(tag, content);
}

uint16_t ClassBuilder::pair(Tag tag, uint16_t first, uint16_t second) {
  ByteVector content;
  put(content, (uint32_t{first} << 16) | second, 4);
  return constant(tag, content);
}

void ClassBuilder::addAttribute(Section& section, std::string_view name, const ByteVector& content) {
  ByteVector& row = section.addRow();
  put(row, utf8(name), 2);
  put(row, content.size(), 4);
  append(row, content);
}

}  // namespace jkiln::test
