#pragma once

#include <algorithm>
#include <string_view>

namespace jkiln {

// An array's name, taken apart.
struct ArrayName {
  size_t dimensions;
  std::string_view element;  // A descriptor.

  explicit ArrayName(std::string_view name)
      : dimensions(std::min(name.find_first_not_of('['), name.size())), element(name.substr(dimensions)) {}

  bool hasPrimitiveElement() const { return !element.starts_with('L'); }
};

}  // namespace jkiln
