#pragma once

#include <string>
#include <string_view>

#include "runtime/heap/handle.h"
#include "runtime/support/throws.h"

// java.lang.String objects. Narrow text is modified UTF-8; plain UTF-8 is accepted too.
namespace jkiln {

class Thread;

Throws<Ref> newString(Thread& thread, std::string_view text);
Throws<Ref> newString(Thread& thread, std::u16string_view text);
Throws<Ref> internString(Thread& thread, std::string_view text);
Ref internString(Ref string);

int32_t stringLength(Ref string);
std::u16string toUtf16(Ref string, size_t start = 0, size_t count = std::u16string::npos);
std::string toModifiedUtf8(Ref string);

}  // namespace jkiln
