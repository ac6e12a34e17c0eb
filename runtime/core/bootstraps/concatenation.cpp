// The sites of StringConcatFactory.makeConcatWithConstants.
#include <algorithm>

#include <fmt/core.h>

#include "classfile/modified_utf8.h"
#include "runtime/core/bootstraps/dynamic_site.h"

namespace jkiln {

namespace {

using classfile::CodeWriter;
using classfile::Op;
using classfile::Tag;
using classfile::Type;

constexpr std::string_view kHelper = "java/lang/StringConcatHelper";
constexpr std::string_view kString = "Ljava/lang/String;";
constexpr char kArgumentTag = '\1';
constexpr char kConstantTag = '\2';
constexpr uint32_t kMostArgumentSlots = 200;
// The helper keeps a length in the low half of a long, and the coder above it.
constexpr int64_t kUtf16 = int64_t{1} << 32;

// The text before each argument, and that after the last. Nothing if the recipe does not fit the arguments.
std::optional<std::vector<std::string>> textsOf(const DynamicSite& site) {
  if (!site.has(0, Tag::String)) return std::nullopt;
  std::vector<std::string> texts(1);
  size_t nextConstant = 1;
  for (const char letter : site.pool().string(site.arguments[0])) {
    if (letter == kArgumentTag) {
      texts.emplace_back();
    } else if (letter != kConstantTag) {
      texts.back() += letter;
    } else if (site.has(nextConstant, Tag::String)) {
      texts.back() += site.pool().string(site.arguments[nextConstant++]);
    } else {
      return std::nullopt;
    }
  }
  if (nextConstant != site.arguments.size() || texts.size() != site.type.parameters.size() + 1)
    return std::nullopt;
  return texts;
}

class ConcatenationWriter {
 public:
  ConcatenationWriter(const DynamicSite& site, std::vector<std::string> texts) : texts_(std::move(texts)) {
    for (const Class* parameter : site.type.parameters) {
      arguments_.push_back({parameter->type, freeSlot_});
      descriptor_ += parameter->isPrimitive() ? descriptorOf(parameter) : "Ljava/lang/Object;";
      freeSlot_ += classfile::slotCount(parameter->type);
    }
    descriptor_ = fmt::format("({}){}", descriptor_, kString);
  }

  classfile::ClassWriter& write() {
    if (!writeShortForm()) writeLongForm();
    code_.returnValue(Type::Reference);
    DynamicSite::addEntry(class_, descriptor_, code_);
    return class_;
  }

 private:
  struct Argument {
    Type type;
    uint32_t slot;
  };

  void callHelper(std::string_view name, std::string_view descriptor) {
    code_.invoke(Op::InvokeStatic, {kHelper, name, descriptor});
  }

  // One or two parts, none of them primitive, may share the bytes of a string.
  bool writeShortForm() {
    const size_t partCount = arguments_.size() + texts_.size() - std::ranges::count(texts_, "");
    const auto isPrimitive = [](Argument argument) { return argument.type != Type::Reference; };
    if (partCount == 0 || partCount > 2 || std::ranges::any_of(arguments_, isPrimitive)) return false;
    for (size_t index = 0; index < texts_.size(); ++index) {
      if (!texts_[index].empty()) code_.pushString(texts_[index]);
      if (index < arguments_.size()) code_.load(Type::Reference, arguments_[index].slot);
    }
    if (partCount == 1) {
      callHelper("newStringOf", "(Ljava/lang/Object;)Ljava/lang/String;");
    } else {
      callHelper("simpleConcat", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/String;");
    }
    return true;
  }

  // Measures the whole, and then fills its bytes from the end.
  void writeLongForm() {
    for (Argument& argument : arguments_) {
      stringify(argument);
    }
    code_.pushLong(measureTexts());
    for (const Argument argument : arguments_) {
      code_.load(argument.type, argument.slot);
      callHelper("mix", fmt::format("(J{})J", helperTypeOf(argument.type)));
    }
    const uint32_t indexSlot = freeSlot_;
    const uint32_t bytesSlot = freeSlot_ + 2;
    code_.store(Type::Long, indexSlot);
    if (texts_.back().empty()) {
      code_.load(Type::Long, indexSlot);
      callHelper("newArray", "(J)[B");
    } else {
      code_.pushString(texts_.back());
      code_.load(Type::Long, indexSlot);
      callHelper("newArrayWithSuffix", "(Ljava/lang/String;J)[B");
    }
    code_.add(Op::Dup);
    code_.store(Type::Reference, bytesSlot);
    code_.load(Type::Long, indexSlot);
    for (size_t index = arguments_.size(); index-- != 0;) {
      code_.load(Type::Reference, bytesSlot);
      code_.load(arguments_[index].type, arguments_[index].slot);
      code_.pushString(texts_[index]);
      callHelper("prepend", fmt::format("(J[B{}{})J", helperTypeOf(arguments_[index].type), kString));
    }
    callHelper("newString", "([BJ)Ljava/lang/String;");
  }

  // The helper takes integers as they are, and all else as text.
  void stringify(Argument& argument) {
    const bool isFloating = argument.type == Type::Float || argument.type == Type::Double;
    if (!isFloating && argument.type != Type::Reference) return;
    code_.load(argument.type, argument.slot);
    if (isFloating) {
      code_.invoke(Op::InvokeStatic,
                   {"java/lang/String", "valueOf",
                    fmt::format("({}){}", classfile::descriptorChar(argument.type), kString)});
    } else {
      callHelper("stringOf", "(Ljava/lang/Object;)Ljava/lang/String;");
    }
    argument.type = Type::Reference;
    code_.store(argument.type, argument.slot);
  }

  static std::string helperTypeOf(Type type) {
    if (type == Type::Reference) return std::string(kString);
    return {classfile::descriptorChar(type == Type::Byte || type == Type::Short ? Type::Int : type)};
  }

  // The last text counts for the coder, but not for the length.
  int64_t measureTexts() const {
    int64_t measure = 0;
    for (const std::string& text : texts_) {
      const std::u16string units = classfile::toUtf16(text);
      if (std::ranges::any_of(units, [](char16_t unit) { return unit > UINT8_MAX; })) measure |= kUtf16;
      if (&text != &texts_.back()) measure += static_cast<int64_t>(units.size());
    }
    return measure;
  }

  static constexpr uint32_t kMostStackSlots = 7;

  const std::vector<std::string> texts_;
  std::vector<Argument> arguments_;
  std::string descriptor_;
  uint32_t freeSlot_ = 0;
  // In the helper's package.
  classfile::ClassWriter class_ = newSyntheticClass("java/lang/String$$StringConcat");
  CodeWriter code_{class_, kMostStackSlots};
};

}  // namespace

Throws<const CallLink*> linkConcatenation(const DynamicSite& site) {
  std::optional<std::vector<std::string>> texts = textsOf(site);
  if (!texts || site.type.result->name != "java/lang/String" ||
      classfile::argumentSlots(site.type.descriptor) > kMostArgumentSlots)
    return nullptr;
  ConcatenationWriter writer(site, std::move(*texts));
  return site.linkTo(TRY(site.defineInLibrary(writer.write())));
}

}  // namespace jkiln
