#pragma once

#include <optional>
#include <string>

#include "tools/lab/result.h"
#include "tools/lab/runs.h"

namespace jkiln::lab {

struct FoundClass {
  std::string source;
  std::string bytes;
};

// The class path that these arguments of `java` give.
std::string classPathOf(const Arguments& program);
// Looks in the JDK, and then along the path. `name` has dots or slashes.
Result<std::optional<FoundClass>> findClass(std::string name, const std::string& classPath);

}  // namespace jkiln::lab
