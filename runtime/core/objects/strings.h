#pragma once

#include <string>
#include <string_view>

#include "runtime/base/throws.h"
#include "runtime/model/ref.h"

// java.lang.String objects. Narrow text is modified UTF-8; plain UTF-8 is accepted too.
namespace jkiln {

class Thread;

Throws<Ref> newString(Thread& thread, std::string_view text);
Throws<Ref> newString(Thread& thread, std::u16string_view text);
Throws<Ref> internString(Thread& thread, std::string_view text);
Ref internString(Ref string);

}  // namespace jkiln
