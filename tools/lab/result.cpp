#include "tools/lab/result.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace jkiln::lab {

int exitStatusOf(std::string_view tool, Result<> result) {
  if (std::fflush(stdout) != 0 && result)
    result = failure("cannot write the output: {}", std::strerror(errno));
  if (result) return 0;
  fmt::print(stderr, "{}: error: {}\n", tool, result.error());
  return 1;
}

}  // namespace jkiln::lab
