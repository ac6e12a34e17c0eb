#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// The encoding of class files and JNI (JVMS 4.4.7): U+0000 takes two bytes, and each surrogate three.
namespace jkiln::classfile {

// Class files before version 48 may spend more bytes on a character than it needs.
enum class Overlong : uint8_t { Rejected, Allowed };

bool isValidModifiedUtf8(std::string_view text, Overlong overlong = Overlong::Rejected);
bool isAscii(std::string_view text);

// Decoding accepts anything, as JNI's NewStringUTF does: a byte that starts no valid sequence stands for
// itself. Removes the first character from `text`, which is not empty.
char16_t takeUtf16Unit(std::string_view& text);
size_t utf16Length(std::string_view text);
// `out` has room for utf16Length(text) units.
void decodeModifiedUtf8(std::string_view text, char16_t* out);
std::u16string toUtf16(std::string_view text);

size_t modifiedUtf8Length(std::u16string_view text);
// `out` has room for modifiedUtf8Length(text) bytes. Returns the end of what it wrote, with no terminator.
char* encodeModifiedUtf8(std::u16string_view text, char* out);
std::string toModifiedUtf8(std::u16string_view text);
std::string latin1ToModifiedUtf8(std::span<const uint8_t> text);

// Standard UTF-8, as file and jar entry names have it. The two differ only in U+0000 and beyond U+FFFF.
std::string toStandardUtf8(std::string_view modified);

}  // namespace jkiln::classfile
