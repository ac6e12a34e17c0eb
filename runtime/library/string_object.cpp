#include "runtime/library/string_object.h"

#include "classfile/modified_utf8.h"
#include "runtime/library/known.h"

namespace jkiln {
namespace {

constinit const KnownField valueField("java/lang/String", "value", "[B");
constinit const KnownField coderField("java/lang/String", "coder", "B");

}  // namespace

StringContent contentOf(Ref string) {
  const std::span bytes = string->loadRef(valueField.offset())->elements<char>();
  return {.bytes = {bytes.data(), bytes.size()}, .coder = string->load<Coder>(coderField.offset())};
}

void setContent(Ref string, Ref value, Coder coder) {
  string->storeRef(valueField.offset(), value);
  string->store<Coder>(coderField.offset(), coder);
}

int32_t stringLength(Ref string) {
  const StringContent content = contentOf(string);
  return static_cast<int32_t>(content.coder == Coder::Latin1 ? content.bytes.size() : content.utf16().size());
}

std::u16string toUtf16(Ref string, size_t start, size_t count) {
  const StringContent content = contentOf(string);
  if (content.coder == Coder::Utf16) return std::u16string(content.utf16().substr(start, count));
  const std::string_view part = content.bytes.substr(start, count);
  const auto* latin1 = reinterpret_cast<const uint8_t*>(part.data());
  return {latin1, latin1 + part.size()};
}

std::string toModifiedUtf8(Ref string) {
  const StringContent content = contentOf(string);
  if (content.coder == Coder::Utf16) return classfile::toModifiedUtf8(content.utf16());
  return classfile::latin1ToModifiedUtf8(
      {reinterpret_cast<const uint8_t*>(content.bytes.data()), content.bytes.size()});
}

bool hasContent(Ref string) { return bool(getField(string, valueField)); }

std::string toStandardUtf8(Ref string) { return classfile::toStandardUtf8(toModifiedUtf8(string)); }

}  // namespace jkiln
