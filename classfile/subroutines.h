#pragma once

#include <expected>
#include <string>

#include "classfile/allocator.h"
#include "classfile/code.h"

namespace jkiln::classfile {

// Whether there is a jsr or ret. Only class files before version 51 can have one.
bool usesSubroutines(const Code& code);

// Returns equivalent code without jsr and ret, with a copy of a subroutine for each chain of calls to it.
// Null stands in for the return address, so the frame keeps its layout. Handlers, lines and local names
// follow the copies. Fails, with the reason, on code that would not verify and on code that would grow beyond
// 4 MiB.
std::expected<Code, std::string> inlineSubroutines(const Code& code, Allocator allocator);

}  // namespace jkiln::classfile
