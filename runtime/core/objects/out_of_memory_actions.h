#pragma once

#include <string_view>

namespace jkiln {

struct HeapOptions;

// Does what the options ask for when an OutOfMemoryError is about to be thrown, which may end the process.
void runOutOfMemoryActions(const HeapOptions& options, std::string_view message);

}  // namespace jkiln
