#include "classfile/modified_utf8.h"

namespace jkiln::classfile {
namespace {

bool isContinuation(std::string_view text, size_t at) {
  return at < text.size() && (text[at] & 0xC0) == 0x80;
}

// The length of the well-formed sequence of two or three bytes that starts `text`, or else 1.
size_t sequenceLength(std::string_view text) {
  if ((text[0] & 0xE0) == 0xC0 && isContinuation(text, 1)) return 2;
  if ((text[0] & 0xF0) == 0xE0 && isContinuation(text, 1) && isContinuation(text, 2)) return 3;
  return 1;
}

size_t encodedLength(char16_t unit) {
  if (unit != 0 && unit < 0x80) return 1;
  return unit < 0x800 ? 2 : 3;
}

char continuation(uint32_t bits) { return static_cast<char>(0x80 | (bits & 0x3F)); }

char* encodeUnit(char16_t unit, char* out) {
  switch (encodedLength(unit)) {
    case 1: *out++ = static_cast<char>(unit); break;
    case 2:
      *out++ = static_cast<char>(0xC0 | (unit >> 6));
      *out++ = continuation(unit);
      break;
    default:
      *out++ = static_cast<char>(0xE0 | (unit >> 12));
      *out++ = continuation(unit >> 6);
      *out++ = continuation(unit);
      break;
  }
  return out;
}

void appendUnit(char16_t unit, std::string& text) {
  char bytes[3];
  text.append(bytes, encodeUnit(unit, bytes));
}

bool isHighSurrogate(char16_t unit) { return (unit & 0xFC00) == 0xD800; }
bool isLowSurrogate(char16_t unit) { return (unit & 0xFC00) == 0xDC00; }

}  // namespace

// No early exit, so that the loop is vectorized.
bool isAscii(std::string_view text) {
  uint8_t bits = 0;
  for (const char c : text) {
    bits |= static_cast<uint8_t>(c);
  }
  return bits < 0x80;
}

bool isValidModifiedUtf8(std::string_view text, Overlong overlong) {
  if (text.contains('\0')) return false;
  if (isAscii(text)) return true;
  while (!text.empty()) {
    const size_t length = sequenceLength(text);
    const char16_t unit = takeUtf16Unit(text);
    if (length != encodedLength(unit) && (length == 1 || overlong == Overlong::Rejected)) return false;
  }
  return true;
}

char16_t takeUtf16Unit(std::string_view& text) {
  const size_t length = sequenceLength(text);
  uint32_t unit = static_cast<uint8_t>(text[0]);
  if (length == 2) unit = ((unit & 0x1F) << 6) | (text[1] & 0x3F);
  if (length == 3) unit = ((unit & 0x0F) << 12) | ((text[1] & 0x3F) << 6) | (text[2] & 0x3F);
  text.remove_prefix(length);
  return static_cast<char16_t>(unit);
}

size_t utf16Length(std::string_view text) {
  if (isAscii(text)) return text.size();
  size_t units = 0;
  for (; !text.empty(); text.remove_prefix(sequenceLength(text))) {
    ++units;
  }
  return units;
}

void decodeModifiedUtf8(std::string_view text, char16_t* out) {
  while (!text.empty()) {
    *out++ = takeUtf16Unit(text);
  }
}

std::u16string toUtf16(std::string_view text) {
  std::u16string units(utf16Length(text), u'\0');
  decodeModifiedUtf8(text, units.data());
  return units;
}

size_t modifiedUtf8Length(std::u16string_view text) {
  size_t length = 0;
  for (const char16_t unit : text) {
    length += encodedLength(unit);
  }
  return length;
}

char* encodeModifiedUtf8(std::u16string_view text, char* out) {
  for (const char16_t unit : text) {
    out = encodeUnit(unit, out);
  }
  return out;
}

std::string toModifiedUtf8(std::u16string_view text) {
  std::string bytes(modifiedUtf8Length(text), '\0');
  encodeModifiedUtf8(text, bytes.data());
  return bytes;
}

std::string latin1ToModifiedUtf8(std::span<const uint8_t> text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (const uint8_t unit : text) {
    appendUnit(unit, bytes);
  }
  return bytes;
}

std::string toStandardUtf8(std::string_view modified) {
  if (isAscii(modified)) return std::string(modified);
  const std::u16string units = toUtf16(modified);
  std::string bytes;
  for (size_t i = 0; i < units.size(); ++i) {
    if (isHighSurrogate(units[i]) && i + 1 < units.size() && isLowSurrogate(units[i + 1])) {
      const uint32_t codePoint = 0x10000 + ((units[i] & 0x3FF) << 10) + (units[i + 1] & 0x3FF);
      bytes += {static_cast<char>(0xF0 | (codePoint >> 18)), continuation(codePoint >> 12),
                continuation(codePoint >> 6), continuation(codePoint)};
      ++i;
    } else if (units[i] == 0) {
      bytes += '\0';
    } else {
      appendUnit(units[i], bytes);
    }
  }
  return bytes;
}

}  // namespace jkiln::classfile
