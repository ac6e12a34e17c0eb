#pragma once

#include <optional>
#include <string_view>

// HotSpot's options that have no effect here.
namespace jkiln {

// Nothing if the option is none of them. Else what jkiln lacks for it, which is empty where a user could tell
// the difference only by speed or by the use of memory.
std::optional<std::string_view> findIgnoredOption(std::string_view argument);

}  // namespace jkiln
