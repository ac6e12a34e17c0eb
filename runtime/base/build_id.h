#pragma once

#include <string>

namespace jkiln {

// The linker's hash of the loaded program or library that holds this address, in hexadecimal. It is read from
// memory, for the file may have been replaced since.
std::string buildIdAround(const void* address);

}  // namespace jkiln
