#pragma once

#include <string>
#include <string_view>

#include "runtime/model/ref.h"

// The fields of java.lang.String. Nothing here can collect.

namespace jkiln {

enum class Coder : uint8_t { Latin1, Utf16 };

// A string's content as the library stores it. Equal strings have equal contents, since Latin-1 is used
// wherever it can be.
struct StringContent {
  std::string_view bytes;
  Coder coder;

  bool operator==(const StringContent&) const = default;
  uint32_t hash() const { return static_cast<uint32_t>(std::hash<std::string_view>()(bytes)); }
  std::u16string_view utf16() const {
    return {reinterpret_cast<const char16_t*>(bytes.data()), bytes.size() / sizeof(char16_t)};
  }
};

// False until its constructor has run.
bool hasContent(Ref string);
// It is good until the next safepoint.
StringContent contentOf(Ref string);
// Of a new String. `value` is a byte[].
void setContent(Ref string, Ref value, Coder coder);

int32_t stringLength(Ref string);

std::u16string toUtf16(Ref string, size_t start = 0, size_t count = std::u16string::npos);

std::string toModifiedUtf8(Ref string);

// As the system has file names.
std::string toStandardUtf8(Ref string);

}  // namespace jkiln
