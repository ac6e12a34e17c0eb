#include "runtime/support/check.h"

#include <cstdio>
#include <cstdlib>

namespace jkiln::detail {

void fatal(fmt::string_view format, fmt::format_args arguments) {
  std::fprintf(stderr, "jkiln: internal error: %s\n", fmt::vformat(format, arguments).c_str());
  std::abort();  // The handler of SIGABRT adds the stack.
}

void checkFailed(const char* condition, const char* file, int line) {
  jkiln::fatal("{}:{}: check failed: {}", file, line, condition);
}

}  // namespace jkiln::detail
